"""Running a job: playing the games that are missing, and keeping their shards."""

import collections
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tqdm import tqdm

from phutball import _native
from phutball._data import folder
from phutball._data.columns import Columns
from phutball._data.dataset import Dataset, local_path
from phutball._data.job import Job
from phutball._data.shard import Shard

Keep = Callable[[range, bytes], None]


def run(
    job: Job, out: str | os.PathLike[str] | None, *, threads: int | None, progress: bool | None
) -> Dataset:
    """Play what `out` lacks of the job; with no `out`, all of it, into memory."""
    thread_count = _native.thread_count(threads)

    def play(held: list[Shard], keep: Keep) -> None:
        left = sum(map(len, folder.missing(held, job.games, job.games)))
        with _bar(job.games, left, progress) as bar:
            ranges = folder.missing(held, job.games, job.shard_size)
            _play_here(job, ranges, keep, thread_count, bar.update)

    if out is None:
        shards: list[Shard] = []
        play([], lambda _, data: shards.append(Shard.open(data)))
        return Dataset._of(sorted(shards, key=lambda shard: shard.first))
    path: Path = local_path(out, "out")
    with folder.claim(path, job.settings) as held:
        play(held, lambda games, data: folder.store(path, games.start, data))
        data = Dataset(path)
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

    def write(games: range, columns: Columns) -> None:
        keep(games, job.encode(games, columns))

    if threads == 1:
        for games in ranges:
            write(games, job.play(games, threads, progress))
        return
    writing: collections.deque[Future[None]] = collections.deque()
    with ThreadPoolExecutor(threads - 1) as writers:
        for games in ranges:
            writing.append(writers.submit(write, games, job.play(games, threads, progress)))
            while writing and (len(writing) >= threads or writing[0].done()):
                writing.popleft().result()
        for pending in writing:
            pending.result()
