"""Bulk self-play."""

import os
from concurrent.futures import Executor

from phutball import players
from phutball._jobs.job import Job
from phutball._jobs.runner import Runner, run
from phutball._native import Rules, Setup
from phutball.datasets.dataset import Dataset
from phutball.players import Player
from phutball.players.participant import named
from phutball.tactics import Starts


def selfplay(
    out: str | os.PathLike[str] | None = None,
    *,
    games: int,
    player: Player | str = "greedy",
    red: Player | str | None = None,
    blue: Player | str | None = None,
    rules: Rules | str | None = None,
    start: Starts = None,
    opening: int = 0,
    max_turns: int = 1000,
    seed: int = 0,
    threads: int | None = None,
    batch_size: int = 1024,
    progress: bool | None = None,
    executor: Executor | None = None,
    in_flight: int | None = None,
) -> Dataset:
    """Play games in Rust and store them as Parquet. A game depends only on the seed and its number.

    >>> len(selfplay(games=100, player="random", rules="9x7"))
    100

    Args:
        out: A new folder, or one that holds part of the same job: then only what is missing is
            played. With None, the games stay in memory.
        games: How many games the dataset should hold.
        player: Plays both sides, unless `red` or `blue` names another.
        rules: By default those of `start`, or 19x15.
        start: A position, or a list to draw from for each game.
        opening: How many men are placed at random before play. They are stored in `start`.
        max_turns: Both sides' turns counted; then the game is truncated.
        threads: By default, one for each core, or with an executor, one for each task.
        batch_size: The most games that a `Policy` or an evaluator is shown at once.
        progress: Whether to show a bar on standard error; by default, in terminals and notebooks.
        executor: Plays the shards, on this machine or on many. The caller writes them.
        in_flight: The most tasks given to the executor at once; by default, two for each worker.
    """
    players.parse(player)  # A mistake in it is refused even if it does not play.
    sides = [player if side is None else side for side in (red, blue)]
    one, other = map(players.parse, sides)
    alone = one == other and one._text == other._text
    job = Job.checked(
        named(sides[:1] if alone else sides),
        [(0, 0) if alone else (0, 1)],
        Setup(rules, start, opening, max_turns),
        games_per_opening=1,
        seed=seed,
        games=games,
        batch_size=batch_size,
    )
    return run(job, out, Runner.checked(threads, executor, in_flight, progress))
