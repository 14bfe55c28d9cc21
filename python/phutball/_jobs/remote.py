"""Playing shards on an executor's workers.

Workers return their games and the caller writes them, so no worker needs to see the
caller's disk, and a worker that dies cannot leave half a file.
"""

import contextlib
import dataclasses
import functools
import itertools
import math
import os
import pkgutil
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from typing import Any, TypeVar

from phutball import _native
from phutball._jobs import worker
from phutball._jobs.job import Job
from phutball._jobs.parcels import Lacking, Parcel, keep
from phutball._jobs.worker import Failure, Lease, leased, require_same_version
from phutball.players.fingerprint import Fingerprint

_ATTEMPTS = 3
_RECONNECT_SECONDS = 3

_Task = Future[Any]
_Result = TypeVar("_Result")


def played(
    executor: Executor,
    job: Job,
    ranges: Callable[[int], Iterator[range]],
    pack: Callable[[Job, _native.PlayedGames], Any],
    threads: int,
    in_flight: int | None,
) -> Generator[tuple[range, Any], None, None]:
    """What `pack` makes of each range's games, as it arrives. Closing this stops the tasks.

    `ranges` is told how many workers there are.
    """
    work = functools.partial(worker.play, pack=pack, threads=threads)
    return _results(executor, work, job, ranges, in_flight)


def fingerprints(executor: Executor, job: Job) -> list[Fingerprint | None]:
    """Those of the job's players, as one of the workers has them."""
    ((_, found),) = _results(executor, worker.fingerprints, job, lambda _: iter([range(0)]), 1)
    return found


def _results(
    executor: Executor,
    work: Callable[[Job, range, Lease], _Result],
    job: Job,
    ranges: Callable[[int], Iterator[range]],
    in_flight: int | None,
) -> Generator[tuple[range, _Result], None, None]:
    _require_open(executor)
    _check_dask_workers(executor)
    in_flight = in_flight or _default_in_flight(executor)
    unsent, courier = ranges(math.ceil(in_flight / 2)), _Courier(executor, job)
    running: dict[_Task, tuple[range, int, int]] = {}

    def submit(games: range, attempt: int, lease: Lease, parcel: Parcel = courier.parcel) -> None:
        _require_open(executor)
        try:
            task = executor.submit(worker.attempt, _native.VERSION, work, parcel, games, lease)
        except BrokenExecutor as error:
            raise _lost("the executor is broken and takes no more work", error) from error
        except Exception:
            _require_open(executor)
            raise
        running[task] = games, attempt, courier.deliveries

    try:
        with leased(local=isinstance(executor, ThreadPoolExecutor | ProcessPoolExecutor)) as lease:
            while True:
                for games in itertools.islice(unsent, in_flight - len(running)):
                    submit(games, 1, lease)
                if not running:
                    return
                # `wait` misses a future that was cancelled from outside, and on Windows, Ctrl-C.
                wait(running, timeout=0.5, return_when=FIRST_COMPLETED)
                # Shards first, so that none is lost to a failure that came at the same time.
                for task in sorted(filter(Future.done, running), key=_has_no_shard):
                    games, attempt, deliveries = running.pop(task)
                    if not _was_lost(task):
                        result = task.result()
                        if isinstance(result, Failure):
                            result.throw()
                        if isinstance(result, Lacking):
                            submit(games, attempt, lease, courier.supply(result, deliveries))
                        else:
                            yield games, result
                    elif attempt < _ATTEMPTS:
                        submit(games, attempt + 1, lease)
                    else:
                        cause = None if task.cancelled() else task.exception()
                        what = f"the shard from game {games.start} failed {attempt} times"
                        raise _lost(what, cause) from cause
                _require_open(executor)
                lease.renew()
    finally:
        for task in running:
            if _dask_client(executor):
                # Dask logs a traceback if a result was on its way when its task was cancelled.
                vars(task).update(set_result=lambda _: None, set_exception=lambda _: None)
            with contextlib.suppress(Exception):  # Dask raises once its client has closed.
                task.cancel()


class _Courier:
    """Gets models' files to the workers that say they lack them."""

    def __init__(self, executor: Executor, job: Job) -> None:
        self.parcel, self._files = Parcel.of(job)
        self.deliveries, self._client = 0, _dask_client(executor)
        self._latest: dict[str, int] = {}
        """The number of the last delivery for each worker."""

    def supply(self, lacking: Lacking, deliveries: int) -> Parcel:
        """What to send in place of a task that was sent after so many `deliveries`.

        An executor cannot be told which worker to use, but the idle one is the likeliest.
        """
        if self._latest.get(lacking.worker, 0) > deliveries:
            return self.parcel  # The files are on their way.
        self._latest[lacking.worker] = self.deliveries = self.deliveries + 1
        files = tuple(self._files[digest] for digest in lacking.digests)
        if self._client:
            with contextlib.suppress(OSError):  # That worker has gone.
                self._client.run(keep, files, self.parcel.digests, workers=[lacking.worker])
                return self.parcel
        return dataclasses.replace(self.parcel, files=files)


def _dask_client(executor: Executor) -> Any:
    """None for other executors. `Executor` itself tells neither its size nor its health."""
    client = getattr(executor, "_client", None)
    return client if hasattr(client, "nthreads") else None


def _default_in_flight(executor: Executor) -> int:
    """Two tasks for each worker."""
    if client := _dask_client(executor):
        return max(2 * int(sum(client.nthreads().values())), 4)
    return 2 * int(getattr(executor, "_max_workers", None) or os.cpu_count() or 2)


def _check_dask_workers(executor: Executor) -> None:
    """A Dask worker dies of a task that it cannot unpickle, so ask each for its version first."""
    client, limits = _dask_client(executor), getattr(executor, "_kwargs", {})
    if not client or "workers" in limits or "resources" in limits:
        return  # The workers that take no task need no phutball.
    answers = client.run(pkgutil.resolve_name, "phutball._native:VERSION", on_error="return")
    for address, answer in answers.items():
        if isinstance(answer, ImportError):
            raise ValueError(
                f"the worker at {address} cannot import phutball ({answer}). "
                f"Install phutball {_native.VERSION} on every worker."
            )
        if isinstance(answer, str):
            require_same_version(worker=answer, caller=_native.VERSION)


def _require_open(executor: Executor) -> None:
    """Dask takes tasks while it is closing, and then never finishes or cancels them."""
    client, deadline = _dask_client(executor), time.monotonic() + _RECONNECT_SECONDS
    while client and client.status != "running":
        if client.status != "connecting" or time.monotonic() > deadline:
            raise _lost("the Dask cluster has closed, or its scheduler is out of reach", None)
        time.sleep(0.05)


def _was_lost(task: _Task) -> bool:
    return task.cancelled() or task.exception() is not None


def _has_no_shard(task: _Task) -> bool:
    return _was_lost(task) or isinstance(task.result(), Failure)


def _lost(what: str, cause: BaseException | None) -> BrokenExecutor:
    why = "" if cause is None else f" ({type(cause).__name__}: {cause})"
    # Such a worker cannot even load the task that would compare the versions.
    if isinstance(cause, ImportError) and "phutball" in str(cause):
        why += f". Install phutball {_native.VERSION} on every worker"
    return BrokenExecutor(
        f"{what}{why}. Finished shards in a folder are kept, and the same job goes on from them."
    )
