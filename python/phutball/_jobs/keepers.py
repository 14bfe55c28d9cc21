"""The two ways to keep a job's games: as they end, or in order until a verdict."""

import collections
import contextlib
import dataclasses
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context

import pyarrow as pa

from phutball._jobs.job import Job
from phutball._jobs.store import Store
from phutball._native import Finished, PlayedGames
from phutball.datasets import shard
from phutball.datasets.selection import Piece
from phutball.datasets.sharding import Sharding

Count = Callable[[int], object]
"""Is told how many more games have ended."""
StoppingRule = Callable[[pa.Table], int | None]
"""Takes the next games. Once it has seen enough, it says how many games that took."""

_FEWEST_GAMES = 16
"""In a shard, so that the threads seldom wait for its last one."""


class Enough(Exception):
    """Ends the play, since no more games are needed."""


@dataclasses.dataclass
class _InPlay:
    """A shard whose games are being played in this process."""

    games: int
    began: float
    checkpointed: float
    finished: Finished = dataclasses.field(default_factory=Finished)
    counted: int = 0


class AsTheyEnd:
    """Stores each shard once it is whole. In a folder, a slow one is stored in parts.

    Games that are played here go into the `shards` that it gives, and `tick` takes them out. An
    executor is given its `tasks`, whose workers `pack` their games for it to `receive`.
    """

    pack = staticmethod(Job.encode)

    def __init__(
        self, job: Job, store: Store, sharding: Sharding, threads: int, count: Count
    ) -> None:
        self.end, self.wants_games = job.games, store.lacks(job.games) > 0
        self._job, self._store, self._sharding = job, store, sharding
        self._threads, self._count = threads, count
        self._in_play: list[_InPlay] = []
        self._writers = ThreadPoolExecutor(max(threads - 1, 1))
        self._writing: collections.deque[Future[None]] = collections.deque()

    def shards(self) -> Iterator[tuple[range, Finished]]:
        size = self._job.shard_size(self._sharding, at_least=_FEWEST_GAMES)
        for games in self._store.missing(self.end, size):
            self.tick()
            self._in_play.append(_InPlay(len(games), now := time.perf_counter(), now))
            yield games, self._in_play[-1].finished

    def tasks(self, workers: int) -> Iterator[range]:
        size = self._job.task_size(self._sharding, self._threads, workers)
        return self._store.missing(self.end, size)

    def tick(self, *, is_last: bool = False) -> None:
        for own in self._in_play.copy():
            before, own.counted, now = own.counted, own.finished.count, time.perf_counter()
            is_late = is_last or now - own.checkpointed > self._sharding.checkpoint_seconds
            if own.counted == own.games:
                self._in_play.remove(own)
                self._write(own.finished.take(1))
            elif is_late and self._store.path:
                own.checkpointed, rate = now, own.counted / (now - own.began)
                self._write(own.finished.take(math.ceil(rate * self._sharding.part_seconds)))
            self._count(own.counted - before)

    def receive(self, games: range, data: bytes) -> None:
        self._store.add(games.start, data)
        self._count(len(games))

    def close(self) -> None:
        with self._writers:
            self.tick(is_last=True)
            for pending in self._writing:
                pending.result()

    def _write(self, runs: list[PlayedGames]) -> None:
        """On other threads if there may be any, so that writing overlaps playing."""

        def write(played: PlayedGames) -> None:
            self._store.add(played.first, self._job.encode(played))

        for played in runs:
            if self._threads == 1:
                write(played)
                continue
            (writing := self._writing).append(
                self._writers.submit(copy_context().run, write, played)
            )
            while writing and (len(writing) >= self._threads or writing[0].done()):
                writing.popleft().result()


class InOrder:
    """Shows the games to a rule in order of number, and stores those that it needed.

    So where a job stops depends on its settings alone. It is used as `AsTheyEnd` is.
    """

    pack = staticmethod(Job.table)

    def __init__(
        self, job: Job, store: Store, sharding: Sharding, threads: int, rule: StoppingRule
    ) -> None:
        self.end, self.wants_games = job.games, False
        self._job, self._store, self._sharding = job, store, sharding
        self._threads, self._rule = threads, rule
        self._shard_size = job.shard_size(sharding, at_least=_FEWEST_GAMES)
        self._finished, self._has_failed = Finished(), False
        self._waiting: dict[int, shard.Shard | pa.Table] = {held.first: held for held in store.held}
        self._unstored: list[pa.Table] = []
        self._stored_to, self._stored_at = 0, time.perf_counter()
        self._next = 0
        """The first game that the rule has not seen."""
        with contextlib.suppress(Enough):
            self._advance()
            self.wants_games = True

    def shards(self) -> Iterator[tuple[range, Finished]]:
        return ((gap, self._finished) for gap in self._store.missing(self.end, self.end))

    def tasks(self, workers: int) -> Iterator[range]:
        """They grow with the games played, so that a short test waits for few needless ones."""
        most = self._job.task_size(self._sharding, self._threads, workers)
        # A small task would starve a batch.
        least = most if self._job.is_batched else max(_FEWEST_GAMES, self._threads)
        for gap in self._store.missing(self.end, self.end):
            while gap:
                size = min(max(least, gap.start // 16), most)
                yield gap[:size]
                gap = gap[size:]

    def tick(self) -> None:
        self._has_failed = True
        while played := self._finished.take_from(self._next):
            self._waiting[played.first] = self._job.table(played)
            self._advance()
        self._has_failed = False

    def receive(self, games: range, table: pa.Table) -> None:
        self._waiting[games.start] = table
        self._advance()

    def close(self) -> None:
        try:
            if not self._has_failed:  # Whatever else stopped the play, its finished games are good.
                self.tick()
        except Enough:
            pass
        finally:
            self._write(self._whole_openings)

    def _advance(self) -> None:
        """Show the rule the games that are next in order, and store what is due."""
        while (games := self._waiting.pop(self._next, None)) is not None:
            if isinstance(games, shard.Shard):
                self._write(self._next)
                self._stored_to = games.end
                games = Piece.whole(games).read(["start", "actions", "winner"])
            else:
                self._unstored.append(games)
            shown = games[: self.end - self._next]
            self._next += len(shown)
            self.end = self._rule(shown) or self.end
            if self._next >= self.end:
                raise Enough
        is_late = time.perf_counter() - self._stored_at > self._sharding.checkpoint_seconds
        if is_late or self._next - self._stored_to >= self._shard_size:
            self._write(self._whole_openings)

    @property
    def _whole_openings(self) -> int:
        """How many of the games that the rule has seen are worth keeping."""
        return min(self.end, self._next - self._next % self._job.games_per_opening)

    def _write(self, end: int) -> None:
        while self._unstored and (count := min(end - self._stored_to, self._sharding.games)) > 0:
            # Taken out until they are kept, so that after a failure nothing more is stored.
            table, self._unstored = pa.concat_tables(self._unstored), []
            # No further game is planned, so the folder is never an unfinished one.
            planned = self._stored_to + count
            data = shard.encode(table[:count], self._job.settings, planned)
            self._store.add(self._stored_to, data)
            self._stored_to, self._stored_at = planned, time.perf_counter()
            self._unstored = [table[count:]]
