"""Tournaments."""

import dataclasses
import itertools
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor

from phutball._data.dataset import Dataset
from phutball._data.job import named
from phutball._data.run import Runner, run
from phutball._native import Rules, Setup
from phutball._pickles import Versioned
from phutball._ratings.pairs import paired_job
from phutball._ratings.standings import Standings
from phutball._ratings.stored import ratings
from phutball.players import Player, parse
from phutball.tactics import Starts

_MAX_PLAYERS = 256


@dataclasses.dataclass(frozen=True, repr=False)
class Tournament(Versioned):
    """The standings, best first, and the games behind them. It prints as a table."""

    __module__ = "phutball"

    standings: Standings
    data: Dataset

    def __repr__(self) -> str:
        return repr(self.standings)

    def _repr_html_(self) -> str:
        return self.standings._repr_html_()


def tournament(
    players: Mapping[str, Player | str] | Iterable[Player | str],
    *,
    games: int = 200,
    out: str | os.PathLike[str] | None = None,
    rules: Rules | str | None = None,
    start: Starts = None,
    opening: int = 4,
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
    setup = Setup(rules, start, opening, max_turns)
    job = paired_job(entrants, pairs, setup, games=games, seed=seed, batch_size=batch_size)
    data = run(job, out, Runner.checked(threads, executor, in_flight), progress)
    return Tournament(ratings(data), data)
