"""A dataset in a few lines."""

import json
from typing import TYPE_CHECKING, Any

import click

import phutball

if TYPE_CHECKING:
    from phutball.datasets.selection import Selection


def stored(data: "phutball.Dataset") -> "Selection":
    from phutball.datasets.dataset import games_of  # It loads pyarrow, so only now.

    return games_of(data)


def print_summary(data: "phutball.Dataset", run: dict[str, Any], *, as_json: bool) -> None:
    """`run` has what a job read and played and its seconds, or nothing."""
    from phutball.datasets.summary import as_text

    summary, games = data.summary(), stored(data)
    if as_json:
        needless = ["rules", "seed"] + ["played_on", "false_resignations"] * (not summary.played_on)
        figures = {name: figure for name, figure in vars(summary).items() if name not in needless}
        job = {"shards": len(games.pieces), "settings": games.settings}
        click.echo(json.dumps(figures | job | run))
    else:
        click.echo(as_text(summary, _described(**run) if run else {}))


def _described(read: int, played: int, seconds: float) -> dict[str, str]:
    rate = "nothing to play: the folder held these games already"
    if played:
        rate = f"{played / seconds:,.0f} games a second ({played:,} in {seconds:.1f} s)"
    return {"this run": f"{read:,} read, and {played:,} played", "rate": rate}
