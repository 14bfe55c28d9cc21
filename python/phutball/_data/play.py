"""Bulk self-play."""

import os
from collections.abc import Iterable

from phutball import players
from phutball._data.dataset import Dataset
from phutball._data.job import Job
from phutball._data.run import run
from phutball._native import Position, Rules, Setup
from phutball.players import Player


def selfplay(
    out: str | os.PathLike[str] | None = None,
    *,
    games: int,
    player: Player | str = "greedy",
    red: Player | str | None = None,
    blue: Player | str | None = None,
    rules: Rules | str | None = None,
    start: Position | str | Iterable[Position | str] | None = None,
    opening: int = 0,
    max_turns: int = 1000,
    seed: int = 0,
    threads: int | None = None,
    batch_size: int = 1024,
    progress: bool | None = None,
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
        threads: By default, one for each core.
        batch_size: The most games that a player with a Python function is shown at once.
        progress: Whether to show a bar on standard error; by default, in terminals and notebooks.
    """
    default = players.parse(player)
    sides = [default if side is None else players.parse(side) for side in (red, blue)]
    job = Job.checked(
        named(sides[:1] if sides[0] == sides[1] else sides),
        [(0, 0) if sides[0] == sides[1] else (0, 1)],
        Setup(rules, start, opening, max_turns),
        games_per_opening=1,
        seed=seed,
        games=games,
        batch_size=batch_size,
    )
    return run(job, out, threads=threads, progress=progress)


def named(entrants: Iterable[Player]) -> dict[str, Player]:
    """Players under their texts, with "#2" and so on after a text that is taken."""
    names: dict[str, Player] = {}
    for player in entrants:
        name, copies = str(player), 1
        while name in names:
            copies += 1
            name = f"{player} #{copies}"
        names[name] = player
    return names
