"""`phutball tournament` and `phutball ratings`."""

import json
from typing import Any

import click

import phutball
from phutball._cli import options, sources, streams
from phutball._cli.imported import read_players
from phutball._cli.summary import stored

_crosstable = click.option("--crosstable", is_flag=True, help="Also show who beat whom.")


@click.command()
@click.argument("players", nargs=-1, required=True)
@click.option("--games", default=200, help="For each pair; an even number.")
@click.option("--out", metavar="DIR", help="Keep the games in this folder, or resume it.")
@_crosstable
@options.job(opening="paired")
def tournament(
    players: tuple[str, ...], crosstable: bool, dask: str | None, as_json: bool, **arguments: Any
) -> None:
    """Play a round robin between PLAYERS, such as greedy and level:5, and rate them.

    A player may be your own, as in ck.onnx, bots.py:mine or package.module:mine.
    """
    with streams.results_only(), options.executor(dask) as executor:
        result = phutball.tournament(read_players(players), executor=executor, **arguments)
    _print(result.standings, stored(result.data).counts, str(result), crosstable, as_json=as_json)


def _anchor(_: object, __: object, texts: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name: float(elo) for name, _, elo in (text.rpartition("=") for text in texts)}
    except ValueError:
        raise click.BadParameter("give a player and its rating, as in level:8=-573") from None


@click.command()
@click.argument("paths", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--anchor",
    "anchors",
    metavar="PLAYER=ELO",
    multiple=True,
    callback=_anchor,
    help="Fix a rating, as in level:8=-573. It may be given several times.",
)
@_crosstable
@options.as_json
def ratings(
    paths: tuple[str, ...], anchors: dict[str, float], crosstable: bool, as_json: bool
) -> None:
    """Rate the players of stored games. A SOURCE is a folder of games, or a file of records."""
    standings = phutball.ratings(*map(sources.read_dataset, paths), anchors=anchors)
    _print(standings, {}, str(standings), crosstable, as_json=as_json)


def _print(
    standings: "phutball.Standings",
    counts: dict[str, int],
    text: str,
    crosstable: bool,
    *,
    as_json: bool,
) -> None:
    figures: dict[str, Any] = {"standings": standings.table().to_pylist(), **counts}
    if crosstable:
        table = standings.crosstable()
        figures["crosstable"], text = table.wins.tolist(), f"{text}\n\n{table}"
    click.echo(json.dumps(figures) if as_json else text)
