"""Running a job: playing the games that are missing, and keeping their shards."""

import contextlib
import dataclasses
import functools
import os
import warnings
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path

from phutball import _native
from phutball._data import folder, local, remote
from phutball._data.dataset import Dataset, local_path
from phutball._data.job import Job
from phutball._data.progress import bar
from phutball._data.scan import scan
from phutball._data.shard import Shard


def run(
    job: Job,
    out: str | os.PathLike[str] | None,
    *,
    threads: int | None,
    progress: bool | None,
    executor: Executor | None,
    in_flight: int | None,
) -> Dataset:
    """Play what `out` lacks of the job; with no `out`, all of it, into memory."""
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}; "
            "for Dask, pass client.get_executor(pure=False)"
        )
    thread_count = _native.thread_count(1 if threads is None and executor is not None else threads)
    tasks = None if in_flight is None else _native.integer(in_flight, "in_flight", 1, 1 << 20)

    def play(job: Job, held: list[Shard], keep: Callable[[int, bytes], None]) -> None:
        left = sum(map(len, folder.missing(held, job.games, job.games)))
        with bar(job.games, job.games - left, progress) as count:
            if executor is None:
                # Enough games that the threads seldom wait for a shard's last one.
                ranges = folder.missing(held, job.games, job.shard_size(at_least=16))
                local.play(job, ranges, thread_count, keep, count, checkpoints=out is not None)
                return
            ranges = folder.missing(held, job.games, job.task_size(thread_count))
            arrivals = remote.shards(executor, job, ranges, thread_count, tasks)
            with contextlib.closing(arrivals):
                for games, data in arrivals:
                    keep(games.start, data)
                    count(len(games))

    if out is None:
        shards: list[Shard] = []
        play(job, [], lambda _, data: shards.append(Shard.open(data)))
        return Dataset._of(sorted(shards, key=lambda shard: shard.first))
    path: Path = local_path(out, "out").absolute()
    with folder.claim(path, job.settings) as held:
        if held and (unnamed := job.unnamed_functions):
            warnings.warn(
                f"{path} already holds games of {', '.join(map(repr, unnamed))}. They are kept, "
                "though a function's code or weights may have changed since. Give each version a "
                'name of its own, as in players.Policy(fn, name="ck100"), and it is checked.',
                stacklevel=3,
            )
        if held:
            job = dataclasses.replace(job, version=held[0].version)
        play(job, held, functools.partial(folder.store, path))
        data = Dataset._of(scan(path, reuse=True))
    data._warn_if_unfinished(path)
    data._played = len(data) - sum(shard.tally.games for shard in held)
    return data
