"""Results as the commands print them: JSON for a script, or rows for a person."""

import json
from typing import Any

import click

from phutball import Game
from phutball._support.tables import Facts, aligned
from phutball.game import status_of


def diagram(game: Game) -> str:
    """Its board, whose last line tells whose turn it is or who has won."""
    board, _, status = str(game.position).rpartition("\n")
    return f"{board}\n{status_of(game) if game.resigned else status}"


def print_report(game: Game, found: dict[str, Any], rows: Facts, *, as_json: bool) -> None:
    """Print a game's last position and what was found out about it."""
    if as_json:
        resigned = {"resigned": game.resigned} if game.resigned else {}
        click.echo(json.dumps({"position": game.position.text, **resigned, **found}))
    else:
        click.echo(f"{diagram(game)}\n\n{aligned(rows)}" if rows else diagram(game))
