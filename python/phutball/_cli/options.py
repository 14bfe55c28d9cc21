"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

Command = Callable[..., None]

rules = click.option(
    "--rules", help="Rows x columns, such as 9x7 or 19x15,must-continue.  [default: 19x15]"
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def job(*, opening: int) -> Callable[[Command], Command]:
    """The options of commands that play many games, named as the Python functions name them."""
    options: list[Callable[[Any], Any]] = [
        rules,
        click.option("--start", help="The first position, such as h7 for a handicap."),
        click.option("--opening", default=opening, help="Men placed at random before play."),
        click.option("--max-turns", default=1000, help="Turns after which a game is truncated."),
        click.option("--seed", default=0, help="The same seed gives the same games."),
        click.option("--threads", type=int, help="[default: one for each core]"),
        click.option("--progress/--no-progress", default=True, help="A bar on standard error."),
        as_json,
    ]

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate
