"""Running a job: playing the games that are missing, and keeping their shards."""

import concurrent.futures
import contextlib
import dataclasses
import functools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Self

from phutball import _native
from phutball._jobs import local, remote, sameness
from phutball._jobs.job import Job
from phutball._support import progress as bars
from phutball._support.progress import bar
from phutball.datasets import folder
from phutball.datasets.dataset import Dataset, local_path
from phutball.datasets.scan import scan
from phutball.datasets.shard import Shard

Keep = Callable[[int, bytes], None]
"""Takes a shard, after the number of its first game."""
Count = Callable[[int], object]
"""Is told how many more games have ended."""


@dataclasses.dataclass(frozen=True)
class Runner:
    """Where games are played, and whether that shows. It has no effect on them."""

    threads: int
    executor: Executor | None
    in_flight: int | None
    progress: bool | None

    @classmethod
    def checked(
        cls,
        threads: int | None,
        executor: Executor | None,
        in_flight: int | None,
        progress: bool | None,
    ) -> Self:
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
            bars.checked(progress),
        )

    def examined(self, job: Job) -> Job:
        """The job with the fingerprints of its users' functions."""
        if not any(participant.needs_proof for participant in job.participants):
            return job
        if self.executor is None or isinstance(self.executor, ThreadPoolExecutor):
            return sameness.examined(job, None)
        # A worker goes first, since a pool may fork only now, and not every library survives that.
        return sameness.examined(job, remote.fingerprints(self.executor, job))

    def accounted(self, data: Dataset, path: Path, played: int) -> Dataset:
        """A folder's games, which now say how many of them this call played."""
        data._played = played
        if played < len(data):
            bars.remark(f"{path}: {data._origin()[0]}", self.progress)
        return data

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
    job: Job, out: str | os.PathLike[str] | None, runner: Runner, *, whole: bool = True
) -> Dataset:
    """Play what `out` lacks of the job; with no `out`, all of it, into memory.

    With `whole`, it also gives any games that the folder holds beyond the job's.
    """
    if out is None:
        job = runner.examined(job)
        with bar(job.games, 0, runner.progress) as count:
            return runner.in_memory(job, count)
    path = local_path(out, "out").absolute()
    with folder.claim(path) as held:
        job = resumed(job, path, held, runner)
        left = sum(map(len, folder.missing(held, job.games, job.games)))
        if left or len({shard.version for shard in held}) > 1:
            folder.migrate(path, held, job.settings)
        with bar(job.games, job.games - left, runner.progress) as count:
            runner.play(job, held, functools.partial(folder.store, path), count, durable=True)
        data = Dataset._of(scan(path, reuse=True))
    data._warn_if_unfinished(path)
    data = data if whole or len(data) == job.games else data[: job.games]
    return runner.accounted(data, path, left)


def resumed(job: Job, path: Path, held: list[Shard], runner: Runner) -> Job:
    """The job as it goes on from the shards of a folder that is claimed, if they are its own."""
    if not held:
        return runner.examined(job)
    job = runner.examined(sameness.recognised(job, path, held[0].settings))
    job = sameness.verified(job, path, held)
    if job.settings != held[0].settings:  # A version is given for the first time, and now binds.
        folder.migrate(path, held, job.settings)
        held[:] = scan(path, reuse=True)
    return job
