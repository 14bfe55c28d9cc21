"""`phutball score`."""

import json
from typing import Any, get_args

import click

from phutball import players, tactics
from phutball._cli import options, streams
from phutball._cli.imported import read_players
from phutball.players.boards import rules_for
from phutball.players.text import settled
from phutball.tactics.puzzle import Kind
from phutball.tactics.suites import CHECKSUMS


@click.command()
@click.argument("player")
@click.option(
    "--puzzles",
    "source",
    type=click.Choice([*CHECKSUMS, *get_args(Kind)]),
    default="19x15-v1",
    help="A frozen suite, or a kind of puzzle to make on any board.",
)
@click.option("--count", type=int, help="How many of a kind to make.  [default: 100]")
@options.rules
@click.option("--seed", default=0, help="The same seed gives the same score.")
@options.threads
@options.progress
@options.as_json
def score(
    player: str, source: Any, count: int | None, rules: str | None, as_json: bool, **arguments: Any
) -> None:
    """Find the share of puzzles that PLAYER solves.

    A player may be your own, as in ck.onnx, bots.py:mine or package.module:mine.
    """
    if source in CHECKSUMS and (count, rules) != (None, None):
        raise click.UsageError(
            f"{source} never changes; --count and --rules are for a kind, such as --puzzles defend"
        )
    with streams.results_only():
        solver = settled(read_players([player])[0])
        if source in CHECKSUMS:
            puzzles = tactics.suite(source)
        else:
            board = rules_for([players.parse(solver)], rules)
            count = 100 if count is None else count
            puzzles = tactics.puzzles(source, count=count, rules=board, seed=arguments["seed"])
        result = tactics.score(solver, puzzles, **arguments)
    missed = [puzzle.position.text for puzzle in result.missed]
    click.echo(
        json.dumps({"puzzles": source, **vars(result), "missed": missed}) if as_json else result
    )
