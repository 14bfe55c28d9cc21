"""Options that several commands share."""

import contextlib
import logging
import re
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, Literal

import click

from phutball._support.extras import needs
from phutball._support.files import expanded

Command = Callable[..., None]


class _File(click.Path):
    """A shell leaves the tilde in `--out=~/game.txt` as it is."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(expanded(value), param, ctx)


FILE = _File(path_type=Path, dir_okay=False)

rules = click.option(
    "--rules",
    help="Rows x columns, such as 9x7 or 19x15,must-continue.  [default: a model's, or 19x15]",
)
threads = click.option("--threads", type=int, help="[default: one for each core]")
progress = click.option("--progress/--no-progress", default=True, help="A bar on standard error.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def _men(given: str | int) -> int | tuple[int, int]:
    if span := re.fullmatch(r"(\d+)-(\d+)", str(given)):
        return int(span[1]), int(span[2])
    return int(given)


def job(*, opening: int | Literal["paired"] | None) -> Callable[[Command], Command]:
    """The options of commands that play many games, named as the Python functions name them.

    `opening` is its default. With None, the command chooses how its games begin.
    """
    is_paired = opening == "paired"
    beginning = [
        click.option("--start", help="The first position, such as h7 for a handicap."),
        click.option(
            "--opening",
            type=_men,
            metavar="N",
            default=None if is_paired else opening,
            help="Men placed at random before play, such as 4, or 0-8 for any of those."
            + "  [default: 4, or 0 with --start]" * is_paired,
        ),
    ]
    options: list[Callable[[Any], Any]] = [
        rules,
        *([] if opening is None else beginning),
        click.option("--max-turns", default=1000, help="Turns after which a game is truncated."),
        click.option("--seed", default=0, help="The same seed gives the same games."),
        threads,
        progress,
        click.option("--dask", metavar="ADDRESS", help="Play on this Dask scheduler's workers."),
        as_json,
    ]

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


@contextlib.contextmanager
def executor(dask: str | None) -> Iterator[Executor | None]:
    """The executor that `--dask` names, if it names one."""
    if dask is None:
        yield None
        return
    with needs("dask"):
        from distributed import Client
    # Dask logs tracebacks of its own when the scheduler goes, and one message says all there is.
    for name in ("distributed", "distributed.client", "tornado.application"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    connect: Any = Client  # Dask leaves it untyped.
    with connect(dask, timeout=10) as client:
        if not client.nthreads():
            click.echo("The scheduler has no workers yet; waiting for one.", err=True)
            client.wait_for_workers(1)
        yield client.get_executor(pure=False)
