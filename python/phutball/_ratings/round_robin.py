"""Tournaments."""

import itertools
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor

from phutball._jobs.runner import Runner, run
from phutball._native import Rules
from phutball._ratings.pairs import paired_job
from phutball._ratings.stored import ratings
from phutball.comparisons import Tournament
from phutball.players import Player, parse
from phutball.players.participant import named
from phutball.tactics import Starts

_MAX_PLAYERS = 256


def tournament(
    players: Mapping[str, Player | str] | Iterable[Player | str],
    *,
    games: int = 200,
    out: str | os.PathLike[str] | None = None,
    rules: Rules | str | None = None,
    start: Starts = None,
    opening: int | None = None,
    max_turns: int = 1000,
    seed: int = 0,
    threads: int | None = None,
    batch_size: int = 1024,
    progress: bool | None = None,
    executor: Executor | None = None,
    in_flight: int | None = None,
) -> Tournament:
    """Play a round robin and rate the players.

    >>> tournament(["random", "greedy"], games=20).standings[0].name
    'greedy'

    Args:
        players: A list, or a dict that names them.
        games: For each pair. It is even, because each opening is played with both colours.
        start: Positions to play in turn, each with both colours.
        opening: The men placed at random before play: by default 4, or none with `start`.

    The other arguments are those of `selfplay`.
    """
    if isinstance(players, str) or not isinstance(players, Iterable):
        raise TypeError(f"players must be a list or a dict, not {type(players).__name__}")
    if isinstance(players, Mapping):
        if not all(isinstance(name, str) and name for name in players):
            raise TypeError("the players' names must be strings that are not empty")
        entrants = {name: parse(player) for name, player in players.items()}
    else:
        entrants = named(itertools.islice(players, _MAX_PLAYERS + 1))
    if not 2 <= len(entrants) <= _MAX_PLAYERS:
        raise ValueError(f"a tournament needs 2 to {_MAX_PLAYERS} players")
    pairs = list(itertools.combinations(range(len(entrants)), 2))
    job = paired_job(
        entrants,
        pairs,
        rules=rules,
        start=start,
        opening=opening,
        max_turns=max_turns,
        games=games,
        seed=seed,
        batch_size=batch_size,
    )
    data = run(job, out, Runner.checked(threads, executor, in_flight, progress))
    return Tournament(ratings(data), data)
