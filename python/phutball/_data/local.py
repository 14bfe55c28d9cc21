"""Playing shards on the calling thread and its helpers."""

import collections
import contextlib
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from phutball._data.job import Job
from phutball._native import Finished, PlayedGames

_CHECKPOINT_SECONDS = 30.0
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
    with _in_background(lambda played: keep(played.first, job.encode(played)), threads) as store:
        for games in ranges:
            shard = _ShardInPlay(store, count, checkpoints)
            try:
                job.play(games, threads, shard.finished, shard.tick)
            except BaseException:
                shard.checkpoint()
                raise
            shard.finish()


class _ShardInPlay:
    def __init__(self, store: _Store, count: Callable[[int], object], checkpoints: bool) -> None:
        self.finished = Finished()
        self._store, self._count, self._checkpoints = store, count, checkpoints
        self._began = self._last_checkpoint = time.perf_counter()
        self._counted = 0

    def tick(self) -> None:
        self._count_new_games()
        if time.perf_counter() - self._last_checkpoint > _CHECKPOINT_SECONDS:
            self.checkpoint()

    def checkpoint(self) -> None:
        self._last_checkpoint = time.perf_counter()
        if self._checkpoints:
            rate = self.finished.count / (self._last_checkpoint - self._began)
            self._store_runs(math.ceil(rate * _PART_SECONDS))

    def finish(self) -> None:
        self._store_runs(1)
        self._count_new_games()

    def _store_runs(self, shortest: int) -> None:
        for played in self.finished.take(shortest):
            self._store(played)

    def _count_new_games(self) -> None:
        before, self._counted = self._counted, self.finished.count
        self._count(self._counted - before)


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
