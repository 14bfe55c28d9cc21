"""`phutball tournament`."""

import dataclasses
import json
from typing import Any

import click

import phutball
from phutball._cli import options, streams
from phutball._cli.imported import read_players


@click.command()
@click.argument("players", nargs=-1, required=True)
@click.option("--games", default=200, help="For each pair; an even number.")
@click.option("--out", metavar="DIR", help="Keep the games in this folder, or resume it.")
@click.option("--crosstable", is_flag=True, help="Also show who beat whom.")
@options.job(opening=4)
def tournament(
    players: tuple[str, ...], crosstable: bool, dask: str | None, as_json: bool, **arguments: Any
) -> None:
    """Play a round robin between PLAYERS, such as greedy and level:5, and rate them.

    A player may be your own, as in bots.py:mine or package.module:mine.
    """
    with streams.results_only(), options.executor(dask) as executor:
        result = phutball.tournament(read_players(players), executor=executor, **arguments)
    figures: dict[str, Any] = {"standings": [dataclasses.asdict(row) for row in result.standings]}
    text = str(result)
    if crosstable:
        table = result.standings.crosstable()
        figures["crosstable"], text = table.wins.tolist(), f"{text}\n\n{table}"
    click.echo(json.dumps(figures) if as_json else text)
