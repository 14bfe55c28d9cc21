"""What an executor's worker does: play one shard, for as long as the caller still wants it."""

import collections
import contextlib
import dataclasses
import os
import pickle
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any, NoReturn

from phutball import _native
from phutball._jobs.job import Job
from phutball._jobs.parcels import Lacking, Parcel
from phutball.players.fingerprint import Fingerprint
from phutball.players.kinds import traits

_trusted: collections.deque[Path | None] = collections.deque(maxlen=64)
"""The leases of the latest jobs whose players this process was found to have."""


@dataclasses.dataclass(frozen=True)
class Lease:
    """An empty file that exists while the caller waits for its tasks.

    An executor cannot stop a task that has begun, so workers that can see the file watch it.
    """

    path: Path | None
    local: bool
    """Whether the workers are known to be threads or processes of this machine."""

    def renew(self) -> None:
        """Keep the file from looking old enough to be cleaned away."""
        if self.path is not None:
            with contextlib.suppress(OSError):
                self.path.touch()

    def watcher(self) -> Callable[[], None]:
        """For a worker: a function that fails once the caller has left."""
        path = self.path
        # On another machine the file is never there, which means nothing.
        if path is None or not (self.local or os.path.exists(path)):  # noqa: PTH110
            return lambda: None

        def check() -> None:
            if not path.exists():
                raise CancelledError("the caller has stopped")

        return check


@contextlib.contextmanager
def leased(*, local: bool) -> Iterator[Lease]:
    """A lease for the length of the block. With no temporary folder, one that never ends."""
    path = None
    with contextlib.suppress(OSError):
        descriptor, name = tempfile.mkstemp(prefix="phutball-job-")
        os.close(descriptor)
        path = Path(name)
    try:
        yield Lease(path, local)
    finally:
        if path is not None:
            with contextlib.suppress(OSError):
                path.unlink()


class WorkerTraceback(Exception):
    """Where a worker's exception came from. Pickling an exception drops its own traceback."""


@dataclasses.dataclass(frozen=True)
class Failure:
    """A task's own exception. It is returned, to tell it from a failure of the worker."""

    error: BaseException
    trace: str

    def throw(self) -> NoReturn:
        if self.error.__traceback__ is None:
            raise self.error from WorkerTraceback(f"\n{self.trace}")
        raise self.error

    def __reduce__(self) -> tuple[Any, ...]:
        """Not every exception survives a pickle, and Dask waits for ever on a result that does not.

        So it travels as bytes, and where those cannot be made or read, its text takes its place.
        """
        pickled = b""
        with contextlib.suppress(Exception):
            # Where the executor uses cloudpickle, a class from the caller's script needs it too.
            pickled = sys.modules.get("cloudpickle", pickle).dumps(self.error)
        text = "".join(traceback.format_exception_only(self.error)).strip()
        return _arrived, (pickled, text, self.trace)


def _arrived(pickled: bytes, text: str, trace: str) -> Failure:
    try:
        return Failure(pickle.loads(pickled), trace)
    except Exception:
        return Failure(RuntimeError(text), trace)


def require_same_version(*, worker: str, caller: str) -> None:
    if worker != caller:
        raise ValueError(
            f"a worker has phutball {worker} and the caller has {caller}, so their games could "
            "differ. Install the same version everywhere."
        )


def attempt(
    version: str, work: Callable[..., object], parcel: Parcel, *arguments: object
) -> object:
    """What `work` gives for the job, or its `Failure`, or `Lacking`. `version` is the caller's."""
    try:
        require_same_version(worker=_native.VERSION, caller=version)
        job = parcel.opened()
        return job if isinstance(job, Lacking) else work(job, *arguments)
    except (Exception, SystemExit) as error:
        return Failure(error, traceback.format_exc().rstrip())


def play(job: Job, games: range, lease: Lease, *, pack: Callable[..., Any], threads: int) -> Any:
    check, finished = lease.watcher(), _native.Finished()
    check()
    if lease.path is None or lease.path not in _trusted:
        _require_same_players(job)
        _trusted.append(lease.path)
    job.play(iter([(games, finished)]), threads, check)
    return pack(job, *finished.take(1))


def fingerprints(job: Job, *_: object) -> list[Fingerprint | None]:
    """Those of this worker's copies of the players."""
    return [job.fingerprint(seat) for seat in range(len(job.players))]


def _require_same_players(job: Job) -> None:
    for seat, (sent, own) in enumerate(zip(job.sent, map(traits, job.players), strict=True)):
        if (own.identity, own.version) != (sent.identity, sent.version):
            mine, theirs = (own.text, own.version), (sent.text, sent.version)
            why = "it is {} at version={!r}, not {} at {!r}".format(*mine, *theirs)
        elif sent.fingerprint and (found := job.fingerprint(seat)):
            if not sent.fingerprint.contradicts(found):
                continue
            why = "it answers differently"
        else:
            continue
        raise ValueError(
            f"a worker's copy of {sent.name!r} is not the caller's: {why}. Give every worker the "
            "same code and weights, and restart any that loaded older ones. If they differ only "
            "by rounding, vouch for the player with version=."
        )
