"""Playing shards on an executor's workers.

Workers return each shard's bytes and the caller writes them, so no worker needs to see the
caller's disk, and a worker that dies cannot leave half a file.
"""

import itertools
import os
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait

from phutball import _native
from phutball._data.job import Job

_ATTEMPTS = 3


def play_shard(version: str, job: Job, games: range, threads: int) -> bytes | Exception:
    """A worker's task. Its own failure is returned, to tell it from that of the worker."""
    try:
        if version != _native.VERSION:
            raise ValueError(
                f"a worker has phutball {_native.VERSION} and the caller has {version}, so their "
                "games could differ. Install the same version everywhere."
            )
        job.play(games, threads, finished := _native.Finished(), lambda: None)
        return job.encode(*finished.take(1))
    except Exception as error:
        return error


def _default_in_flight(executor: Executor) -> int:
    """Two tasks for each worker. `Executor` has no public count, so this asks the known kinds."""
    if dask_threads := getattr(getattr(executor, "_client", None), "nthreads", None):
        return max(2 * int(sum(dask_threads().values())), 4)
    return 2 * int(getattr(executor, "_max_workers", None) or os.cpu_count() or 2)


def shards(
    executor: Executor, job: Job, ranges: Iterator[range], threads: int, in_flight: int | None
) -> Generator[tuple[range, bytes], None, None]:
    """Each shard as it arrives, with at most `in_flight` tasks under way. Closing cancels them."""
    in_flight = in_flight or _default_in_flight(executor)
    running: dict[Future[bytes | Exception], tuple[range, int]] = {}

    def submit(games: range, attempt: int) -> None:
        try:
            running[executor.submit(play_shard, _native.VERSION, job, games, threads)] = (
                games,
                attempt,
            )
        except BrokenExecutor as error:
            raise _lost("the executor is broken and takes no more work", error) from error

    try:
        while True:
            for games in itertools.islice(ranges, in_flight - len(running)):
                submit(games, 1)
            if not running:
                return
            # `wait` misses a future that was cancelled from outside, and on Windows, Ctrl-C.
            wait(running, timeout=0.5, return_when=FIRST_COMPLETED)
            # Results first, so that none is lost to a failure that came at the same time.
            for future in sorted(filter(Future.done, running), key=_failed):
                games, attempt = running.pop(future)
                if not _failed(future):
                    if isinstance(result := future.result(), Exception):
                        raise result
                    yield games, result
                elif attempt < _ATTEMPTS:
                    submit(games, attempt + 1)
                else:
                    cause = None if future.cancelled() else future.exception()
                    what = f"the shard from game {games.start} failed {attempt} times"
                    raise _lost(what, cause) from cause
    finally:
        for future in running:
            future.cancel()


def _failed(future: Future[bytes | Exception]) -> bool:
    return future.cancelled() or future.exception() is not None


def _lost(what: str, cause: BaseException | None) -> BrokenExecutor:
    why = "cancelled" if cause is None else f"{type(cause).__name__}: {cause}"
    return BrokenExecutor(
        f"{what} ({why}). Finished shards in a folder are kept, and the same job goes on from them."
    )
