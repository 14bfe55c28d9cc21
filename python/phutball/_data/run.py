"""Running a job: playing the games that are missing, and keeping their shards."""

import concurrent.futures
import contextlib
import dataclasses
import functools
import os
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Self

from phutball import _native
from phutball._data import folder, local, remote
from phutball._data.dataset import Dataset, local_path
from phutball._data.job import Job
from phutball._data.scan import scan
from phutball._data.shard import Shard
from phutball._progress import bar

Keep = Callable[[int, bytes], None]
"""Takes a shard, after the number of its first game."""
Count = Callable[[int], object]
"""Is told how many more games have ended."""


@dataclasses.dataclass(frozen=True)
class Runner:
    """Where games are played. It has no effect on them."""

    threads: int
    executor: Executor | None
    in_flight: int | None

    @classmethod
    def checked(cls, threads: int | None, executor: Executor | None, in_flight: int | None) -> Self:
        if executor is not None and not isinstance(executor, Executor):
            raise TypeError(
                f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}; "
                "for Dask, pass client.get_executor(pure=False)"
            )
        if isinstance(executor, getattr(concurrent.futures, "InterpreterPoolExecutor", ())):
            raise TypeError(
                "an InterpreterPoolExecutor cannot play games, because neither phutball nor numpy "
                "loads in a second interpreter. Use a ProcessPoolExecutor."
            )
        return cls(
            _native.thread_count(1 if threads is None and executor is not None else threads),
            executor,
            None if in_flight is None else _native.integer(in_flight, "in_flight", 1, 1 << 20),
        )

    def in_memory(self, job: Job, count: Count) -> Dataset:
        shards: list[Shard] = []
        self.play(job, [], lambda _, data: shards.append(Shard.open(data)), count, durable=False)
        return Dataset._of(sorted(shards, key=lambda shard: shard.first))

    def play(self, job: Job, held: list[Shard], keep: Keep, count: Count, *, durable: bool) -> None:
        """Play the games that are not held. `durable` says that what is kept outlives a stop."""
        if self.executor is None:
            # Enough games that the threads seldom wait for a shard's last one.
            ranges = folder.missing(held, job.games, job.shard_size(at_least=16))
            local.play(job, ranges, self.threads, keep, count, checkpoints=durable)
            return
        ranges = folder.missing(held, job.games, job.task_size(self.threads))
        with self.arrivals(job, ranges) as arrivals:
            for games, data in arrivals:
                keep(games.start, data)
                count(len(games))

    def arrivals(
        self, job: Job, ranges: Iterator[range]
    ) -> contextlib.AbstractContextManager[Iterator[tuple[range, bytes]]]:
        """The executor's shards as they arrive. Leaving the block stops its tasks."""
        assert self.executor is not None
        shards = remote.shards(self.executor, job, ranges, self.threads, self.in_flight)
        return contextlib.closing(shards)


def run(
    job: Job, out: str | os.PathLike[str] | None, runner: Runner, progress: bool | None
) -> Dataset:
    """Play what `out` lacks of the job; with no `out`, all of it, into memory."""
    if out is None:
        with bar(job.games, 0, progress) as count:
            return runner.in_memory(job, count)
    path = local_path(out, "out").absolute()
    with folder.claim(path, job.settings) as held:
        job = resumed(job, path, held)
        left = sum(map(len, folder.missing(held, job.games, job.games)))
        if left or len({shard.version for shard in held}) > 1:
            folder.migrate(path, held)
        with bar(job.games, job.games - left, progress) as count:
            runner.play(job, held, functools.partial(folder.store, path), count, durable=True)
        data = Dataset._of(scan(path, reuse=True))
    data._warn_if_unfinished(path)
    data._played = len(data) - sum(shard.tally.games for shard in held)
    return data


def resumed(job: Job, path: Path, held: list[Shard]) -> Job:
    """The job as it goes on from the shards of a folder."""
    if held and (unnamed := job.unnamed_functions):
        warnings.warn(
            f"{path} already holds games of {', '.join(map(repr, unnamed))}. They are kept, "
            "though a function's code or weights may have changed since. Give each version a "
            'name of its own, as in players.Policy(fn, name="ck100"), and it is checked.',
            stacklevel=4,
        )
    return job
