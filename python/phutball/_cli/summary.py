"""A dataset in a few lines."""

import json
from typing import TYPE_CHECKING, Any

import click

import phutball
from phutball._cli.report import aligned
from phutball._support.text import printable

if TYPE_CHECKING:
    from phutball.datasets.selection import Selection


def stored(data: "phutball.Dataset") -> "Selection":
    from phutball.datasets.dataset import games_of  # It loads pyarrow, so only now.

    return games_of(data)


def summary(data: "phutball.Dataset") -> dict[str, Any]:
    games = stored(data)
    tally, (won, played_on) = games.tally, data.false_resignations()
    return {
        "games": tally.games,
        "planned": games.planned,
        "red_wins": tally.red_wins,
        "blue_wins": tally.blue_wins,
        "truncated": tally.games - tally.red_wins - tally.blue_wins,
        "resigned": tally.resigned,
        **({"played_on": played_on, "false_resignations": won} if played_on else {}),
        "turns": tally.turns,
        "actions": tally.actions,
        "shards": len(games.pieces),
        "settings": games.settings,
    }


def print_summary(summary: dict[str, Any], *, as_json: bool) -> None:
    """Print what `summary` gives, with the rate if it has one."""
    if as_json:
        click.echo(json.dumps(summary))
        return
    games, settings = summary["games"], summary["settings"]
    unfinished = f" of {summary['planned']:,} (unfinished)" if games < summary["planned"] else ""
    rows = {"games": f"{games:,}{unfinished} on {settings['rules']}"}
    if "seed" in settings:  # Games that were chosen and saved have no one job.
        rows["games"] += f", seed {settings['seed']}"
        rows["players"] = printable(", ".join(settings["names"]))
    rows |= {
        **{
            key.replace("_", " "): f"{summary[key]:,} ({summary[key] / games:.1%})"
            for key in ("red_wins", "blue_wins", "truncated", "resigned")
            if summary[key] or key != "resigned"
        },
        "length": f"{summary['turns'] / games:.1f} turns, {summary['actions'] / games:.1f} actions",
    }
    if played_on := summary.get("played_on"):
        won = summary["false_resignations"]
        rows["played on"] = (
            f"{played_on:,} that would have resigned, of which {won:,} ({won / played_on:.1%}) won"
        )
    if "played" in summary:
        rows["this run"] = f"{summary['read']:,} read, and {summary['played']:,} played"
    if summary.get("played"):
        played, seconds = summary["played"], summary["seconds"]
        rows["rate"] = f"{played / seconds:,.0f} games a second ({played:,} in {seconds:.1f} s)"
    elif "played" in summary:
        rows["rate"] = "nothing to play: the folder held these games already"
    click.echo(aligned(rows.items()))
