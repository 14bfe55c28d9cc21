"""Running a job: playing the games that are missing, and keeping their shards."""

import collections
import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tqdm import tqdm

from phutball import _native
from phutball._data import folder, remote
from phutball._data.dataset import Dataset, local_path
from phutball._data.job import Job
from phutball._data.scan import scan
from phutball._data.shard import Shard

Keep = Callable[[range, bytes], None]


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

    def play(held: list[Shard], keep: Keep) -> None:
        left = sum(map(len, folder.missing(held, job.games, job.games)))
        ranges = folder.missing(held, job.games, job.shard_size)
        with _bar(job.games, left, progress) as bar:
            if executor is None:
                _play_here(job, ranges, keep, thread_count, bar.update)
                return
            with contextlib.closing(
                remote.shards(executor, job, ranges, thread_count, tasks)
            ) as shards:
                for games, data in shards:
                    keep(games, data)
                    bar.update(len(games))

    if out is None:
        shards: list[Shard] = []
        play([], lambda _, data: shards.append(Shard.open(data)))
        return Dataset._of(sorted(shards, key=lambda shard: shard.first))
    path: Path = local_path(out, "out").absolute()
    with folder.claim(path, job.settings) as held:
        play(held, lambda games, data: folder.store(path, games.start, data))
        data = Dataset._of(scan(path, reuse=True))
    data._warn_if_unfinished(path)
    data._played = len(data) - sum(shard.tally.games for shard in held)
    return data


def _bar(games: int, left: int, progress: bool | None) -> "tqdm[Any]":
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return tqdm(
        total=games,
        initial=games - left,
        unit=" games",
        unit_scale=games >= 10_000,
        mininterval=0.1 if watched else 5,
        disable=not (watched if progress is None else progress),
    )


def _play_here(
    job: Job, ranges: Iterator[range], keep: Keep, threads: int, progress: Callable[[int], object]
) -> None:
    """Play on the calling thread and its helpers, while other threads write the earlier shards."""

    def play(games: range) -> _native.PlayedGames:
        finished, shown = _native.Finished(), 0

        def tick() -> None:
            nonlocal shown
            progress(-shown + (shown := finished.count))

        job.play(games, threads, finished, tick)
        tick()
        return finished.take(1)[0]

    def write(games: range, played: _native.PlayedGames) -> None:
        keep(games, job.encode(played))

    if threads == 1:
        for games in ranges:
            write(games, play(games))
        return
    writing: collections.deque[Future[None]] = collections.deque()
    with ThreadPoolExecutor(threads - 1) as writers:
        for games in ranges:
            writing.append(writers.submit(write, games, play(games)))
            while writing and (len(writing) >= threads or writing[0].done()):
                writing.popleft().result()
        for pending in writing:
            pending.result()
