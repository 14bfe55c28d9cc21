"""`phutball review`."""

import json
from pathlib import Path

import click

from phutball import _review
from phutball._cli import options, sources
from phutball._decoding import read_text
from phutball._files import write_atomically
from phutball._native import read_record

_PATH = click.Path(path_type=Path, dir_okay=False)


@click.command()
@click.argument("source", metavar="RECORD")
@click.option("--game", "index", type=int, help="Review the game of a dataset with this number.")
@options.rules
@click.option("--engine", help=f"Who judges each position.  [default: {_review.ENGINE}]")
@click.option("--svg", metavar="OUT", type=_PATH, help="Save the curve and the blunders.")
@click.option("--out", metavar="FILE", type=_PATH, help="Save the record, with notes as comments.")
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
    _check_outputs(source, rules, svg, out)
    report = _review.review(game, engine=engine, threads=threads, progress=progress)
    if svg is not None:
        write_atomically(svg, report.svg.encode())
    if out is not None:
        report.annotated().save(out)
    if as_json:
        whole = {"tags": game.tags, "winner": game.winner, "turns": report._plain_rows()}
        click.echo(json.dumps(whole))
    else:
        click.echo(report)


def _check_outputs(source: str, rules: str | None, svg: Path | None, out: Path | None) -> None:
    """Before the wait, and so that nothing that the user wrote is lost."""
    for path in (svg, out):
        if path is not None and not path.parent.is_dir():
            raise ValueError(f"there is no folder {path.parent}")
    sources.protect(source, svg)
    if svg is not None and out is not None and svg.resolve() == out.resolve():
        raise ValueError("--svg and --out need a file each")
    is_in_place = sources.is_same_file(source, out)
    if is_in_place and read_record(read_text(Path(source)), rules).has_title_or_marks:
        raise ValueError(f"{source} has a title or marks that --out would drop; give another name")
