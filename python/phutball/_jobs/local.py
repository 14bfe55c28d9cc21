"""Playing shards on the calling thread and its helpers."""

import collections
import contextlib
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from phutball._jobs.job import Job
from phutball._native import Finished, PlayedGames

CHECKPOINT_SECONDS = 30.0
"""A shard that takes longer than this is stored in parts, as its games end."""
_PART_SECONDS = 3.0
"""A part is worth a file once it stands for this much playing. Shorter ones wait to grow."""

_Store = Callable[[PlayedGames], None]


def play(
    job: Job,
    ranges: Iterator[range],
    threads: int,
    keep: Callable[[int, bytes], None],
    count: Callable[[int], object],
    *,
    checkpoints: bool,
) -> None:
    """Play the games, `count` them as they end, and `keep` each shard with its first game's number.

    With `checkpoints`, finished games are also kept at intervals, and when the job is stopped.
    """
    in_play: list[_ShardInPlay] = []

    def tick() -> None:
        for shard in in_play.copy():
            if shard.tick():
                in_play.remove(shard)

    def begin(store: _Store) -> Iterator[tuple[range, Finished]]:
        for games in ranges:
            tick()
            in_play.append(_ShardInPlay(len(games), store, count, checkpoints))
            yield games, in_play[-1].finished

    with _in_background(lambda played: keep(played.first, job.encode(played)), threads) as store:
        try:
            job.play(begin(store), threads, tick)
        except BaseException:
            for shard in in_play:
                shard.checkpoint()
            raise
        tick()


class _ShardInPlay:
    def __init__(
        self, games: int, store: _Store, count: Callable[[int], object], checkpoints: bool
    ) -> None:
        self.finished = Finished()
        self._games, self._store, self._count, self._checkpoints = games, store, count, checkpoints
        self._began = self._last_checkpoint = time.perf_counter()
        self._counted = 0

    def tick(self) -> bool:
        """Count and store what is due, and say whether that was the last of it."""
        before, self._counted = self._counted, self.finished.count
        if is_whole := self._counted == self._games:
            self._store_runs(1)
        elif time.perf_counter() - self._last_checkpoint > CHECKPOINT_SECONDS:
            self.checkpoint()
        self._count(self._counted - before)
        return is_whole

    def checkpoint(self) -> None:
        self._last_checkpoint = time.perf_counter()
        if self._checkpoints:
            rate = self.finished.count / (self._last_checkpoint - self._began)
            is_whole = self.finished.count == self._games
            self._store_runs(1 if is_whole else math.ceil(rate * _PART_SECONDS))

    def _store_runs(self, shortest: int) -> None:
        for played in self.finished.take(shortest):
            self._store(played)


@contextlib.contextmanager
def _in_background(store: _Store, threads: int) -> Iterator[_Store]:
    """`store` on `threads - 1` other threads, so that writing overlaps playing."""
    if threads == 1:
        yield store
        return
    writing: collections.deque[Future[None]] = collections.deque()

    def submit(played: PlayedGames) -> None:
        writing.append(writers.submit(store, played))
        while writing and (len(writing) >= threads or writing[0].done()):
            writing.popleft().result()

    with ThreadPoolExecutor(threads - 1) as writers:
        yield submit
        for pending in writing:
            pending.result()
