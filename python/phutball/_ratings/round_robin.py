"""Tournaments."""

import itertools
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor

from phutball._jobs.job import Job
from phutball._jobs.options import Options
from phutball._jobs.runner import run
from phutball._native import Rules
from phutball._ratings.stored import ratings
from phutball._support.docstrings import with_args
from phutball.comparisons import Tournament
from phutball.datasets.dataset import dataset_of
from phutball.players import Player, parse
from phutball.players.participant import named
from phutball.tactics.puzzle import Starts

_MAX_PLAYERS = 256


@with_args(Options.__doc__)
def tournament(
    players: Mapping[str, Player | str] | Iterable[Player | str],
    *,
    games: int = 200,
    out: str | os.PathLike[str] | None = None,
    rules: Rules | str | None = None,
    start: Starts = None,
    opening: int | tuple[int, int] | None = None,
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
        players: A list of 2 to 256, or a dict that names them.
        games: For each pair. It is even, because each opening is played with both colours.
    """
    options = Options.among(locals())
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
    data = dataset_of(run(Job.paired(entrants, pairs, games, options), options, whole=True))
    return Tournament(ratings(data), data)
