"""Self-play that never drains."""

import contextlib
import os
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from phutball import _native, players
from phutball._jobs.job import Job
from phutball._jobs.options import Options
from phutball._jobs.selfplay import job_between
from phutball._native import Rules
from phutball._support import progress as bars
from phutball._support.docstrings import with_args
from phutball._support.pickles import Versioned
from phutball.datasets import arrow, saving, shard
from phutball.datasets.columns import to_table
from phutball.datasets.dataset import Dataset, dataset_of
from phutball.datasets.folder import local_path
from phutball.datasets.selection import Selection
from phutball.players import Player
from phutball.players.text import settled
from phutball.tactics.puzzle import Starts

_MAX_GAMES = 1_000_000
_GAMES_AT_ONCE = 1024
"""In a table, on their way into a shard."""


@with_args(Options.__doc__)
class Actor(Versioned):
    """Self-play for a training loop. Games stay under way between calls, so batches stay full.

    >>> actor = Actor("greedy", rules="9x7", opening=(0, 8))
    >>> len(actor.play(100))
    100

    It pickles with its player and its games, and a copy goes on exactly as it does.

    Args:
        player: Plays both sides, unless `red` or `blue` names another.
        red: Another player for Red.
        blue: Another player for Blue.
        seed: The same seed, options and calls give the same games, whatever the threads.
        threads: By default, one for each core.
        batch_size: The rows of each batch for a `Policy` or an evaluator. With an evaluator, twice
            as many games are under way.
    """

    def __init__(
        self,
        player: Player | str = "greedy",
        *,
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
    ) -> None:
        self._arguments = {name: value for name, value in locals().items() if name != "self"}
        self._games, self._lock = _native.Actor(), threading.Lock()
        self._sources: dict[str, shard.Settings] = {}
        """The settings under which its games have ended, by the labels that those games have."""
        self._hire(player=player, red=red, blue=blue)

    @property
    def player(self) -> Player:
        """Another can be set between calls, and plays from the next action of each game."""
        return players.parse(self._arguments["player"])

    @player.setter
    def player(self, player: Player | str) -> None:
        with self._exclusive():
            self._hire(player=player)

    def play(self, games: int, *, out: str | os.PathLike[str] | None = None) -> Dataset:
        """The next games to end, in the order of their ending. The others stay under way.

        A game is named for the player that ended it. No game is lost if the call fails or is
        interrupted. Each call begins its searches afresh, and so sees a network as it is now.

        Args:
            games: Up to a million.
            out: A new or empty folder. With None, the games stay in memory.
        """
        games = _native.integer(games, "games", 1, _MAX_GAMES)
        if folder := None if out is None else local_path(out, "out").absolute():
            saving.require_empty(folder)
        with self._exclusive():
            self._play(games)
            shards = saving.collection(self._tables(games), games, self._rules, self._sources)
            if folder:
                saving.write_folder(folder, shards)
                data = Dataset(folder)
            else:
                data = dataset_of(Selection.whole([shard.Shard.open(each) for _, each in shards]))
            self._games.forget(games)
        return data

    def __repr__(self) -> str:
        return f"<Actor: {' against '.join(self._job.names)} on {self._rules}>"

    @property
    def _rules(self) -> Rules:
        return self._job.starts[0].rules

    def _hire(self, **sides: Player | str | None) -> None:
        arguments: dict[str, Any] = self._arguments | {
            name: None if side is None else settled(side) for name, side in sides.items()
        }
        options = Options.among(arguments)
        job = job_between(arguments["player"], arguments["red"], arguments["blue"], 1, options)
        # So that no later player and no change to a user's list can alter how games begin.
        fixed = {"rules": job.starts[0].rules, "start": job.starts, "opening": job.opening}
        self._job: Job = job
        self._arguments, self._options = arguments | fixed, options

    def _play(self, games: int) -> None:
        job, settings = self._job, self._job.settings | {"kind": "actor"}
        self._sources = {label: self._sources[label] for _, label in self._games.ended}
        self._sources[label := shard.job_id(settings)] = settings
        with bars.bar(games, counted := 0, self._options.progress) as count:

            def tick(ended: int) -> None:
                nonlocal counted
                count(-counted + (counted := min(ended, games)))

            self._games.play(job.core(), label, games, job.batch_size, self._options.threads, tick)
            tick(games)

    def _tables(self, games: int) -> Iterator[pa.Table]:
        """The first games that have ended, with the columns of a collection."""
        ended, labels = self._games.ended[:games], list(self._sources)
        for first in range(0, games, _GAMES_AT_ONCE):
            numbers, own = zip(*ended[first : first + _GAMES_AT_ONCE], strict=True)
            jobs = np.array(list(map(labels.index, own)))
            red, blue = (
                arrow.labels([job["names"][side] for job in self._sources.values()], jobs)
                for side in (0, -1)
            )
            table = to_table(self._games.columns(first, len(numbers)), first, red, blue)
            origins = arrow.labels(labels, jobs), arrow.numbers(np.array(numbers, np.int64))
            words = [pa.nulls(len(table), pa.string()) for _ in shard.WORDS]
            arrays = [*table.columns, *origins, *words]
            yield pa.Table.from_arrays(arrays, schema=shard.COLLECTION_SCHEMA)

    @contextlib.contextmanager
    def _exclusive(self) -> Iterator[None]:
        if not self._lock.acquire(blocking=False):
            raise RuntimeError("this actor is playing; use it between its calls of play")
        try:
            yield
        finally:
            self._lock.release()

    def _state(self) -> dict[str, Any]:
        with self._exclusive():
            games = self._games.save()
            return {"arguments": self._arguments, "games": games, "sources": dict(self._sources)}

    def _restore(self, state: dict[str, Any]) -> None:
        Actor.__init__(self, **state["arguments"])
        self._games.load(self._job.core(), state["games"])
        self._sources = state["sources"]
