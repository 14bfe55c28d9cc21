"""Bulk self-play."""

import os
from concurrent.futures import Executor

from phutball import players
from phutball._jobs.job import Job
from phutball._jobs.options import Options
from phutball._jobs.runner import run
from phutball._native import Rules
from phutball._support.docstrings import with_args
from phutball.datasets.dataset import Dataset, dataset_of
from phutball.players import Player
from phutball.players.kinds import traits
from phutball.players.participant import named
from phutball.players.text import settled
from phutball.tactics.puzzle import Starts


@with_args(Options.__doc__)
def selfplay(
    out: str | os.PathLike[str] | None = None,
    *,
    games: int,
    player: Player | str = "greedy",
    red: Player | str | None = None,
    blue: Player | str | None = None,
    rules: Rules | str | None = None,
    start: Starts = None,
    opening: int | tuple[int, int] = 0,
    max_turns: int = 1000,
    resign: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    batch_size: int = 1024,
    progress: bool | None = None,
    executor: Executor | None = None,
    in_flight: int | None = None,
) -> Dataset:
    """Play games in Rust and store them as Parquet.

    >>> len(selfplay(games=100, player="random", rules="9x7"))
    100

    Args:
        games: How many games the dataset should hold. More than a folder has extend it, and fewer
            change nothing.
        player: Plays both sides, unless `red` or `blue` names another.
        red: Another player for Red.
        blue: Another player for Blue.
    """
    options = Options.among(locals())
    return dataset_of(run(job_between(player, red, blue, games, options), options, whole=True))


def job_between(
    player: Player | str,
    red: Player | str | None,
    blue: Player | str | None,
    games: int,
    options: Options,
) -> Job:
    """The job that the arguments of `selfplay` ask for."""
    player = settled(player)  # A mistake in it is refused even if it does not play.
    sides = [player if side is None else settled(side) for side in (red, blue)]
    one, other = map(players.parse, sides)
    alone = one == other and traits(one).text == traits(other).text
    entrants, pairing = (named(sides[:1]), (0, 0)) if alone else (named(sides), (0, 1))
    return Job.checked(entrants, [pairing], games, options)
