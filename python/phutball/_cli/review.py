"""`phutball review`."""

import json
from pathlib import Path

import click

from phutball import Game, reviews
from phutball._cli import options, outputs, sources
from phutball._support.files import write_atomically


@click.command()
@click.argument("source", metavar="RECORD")
@click.option("--game", "index", type=int, help="Which game of a dataset or a file, from 0.")
@options.rules
@click.option("--engine", help=f"Who judges each position.  [default: {reviews.ENGINE}]")
@click.option("--svg", metavar="OUT", type=options.FILE, help="Save the curve and the blunders.")
@click.option("--out", metavar="FILE", type=options.FILE, help="Save the record with the notes.")
@options.threads
@options.progress
@options.as_json
def review(
    source: str,
    index: int | None,
    rules: str | None,
    engine: str | None,
    svg: Path | None,
    out: Path | None,
    threads: int | None,
    progress: bool,
    as_json: bool,
) -> None:
    """Show where a game was won and lost.

    RECORD is a file, "-" for standard input, or with --game the folder of a dataset.
    """
    game = sources.read_game(source, index, rules)
    _check_outputs(game, rules, svg, out)
    report = reviews.review(game, engine=engine, threads=threads, progress=progress)
    _check_outputs(game, rules, svg, out)  # The files may have been edited during the wait.
    if svg is not None:
        write_atomically(svg, report.svg.encode())
    if out is not None:
        report.annotated().save(out)
    if as_json:
        result = {"winner": game.winner, "resigned": game.resigned}
        click.echo(json.dumps({"tags": game.tags, **result, "turns": reviews.plain_rows(report)}))
    else:
        click.echo(report)


def _check_outputs(game: Game, rules: str | None, svg: Path | None, out: Path | None) -> None:
    if svg is not None and out is not None and svg.resolve() == out.resolve():
        raise ValueError("--svg and --out need a file each")
    if svg is not None:
        outputs.check_picture(svg)
    if out is not None:
        outputs.check_record(out, game, rules)
