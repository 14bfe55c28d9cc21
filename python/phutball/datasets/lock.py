"""One job at a time in a folder.

The lock is the operating system's, so it goes when its process dies. It is an `flock`, because a
process loses a POSIX record lock as soon as it closes any other handle to the file, as copying the
folder does. An `flock` passes to forked workers, which would hold it on after the job was killed,
so they close their copy at once.
"""

import contextlib
import errno
import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path

_BUSY = (errno.EACCES, errno.EAGAIN, errno.ENOENT)
_ENOTSUPP = 524
"""Linux's own number for "not supported", which Cray's file systems let out."""
_UNSUPPORTED = {errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL}
_UNSUPPORTED |= {_ENOTSUPP}
_open_files: set[io.FileIO] = set()

if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def _close_in_child() -> None:
        for file in _open_files:
            file.close()

    os.register_at_fork(after_in_child=_close_in_child)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder, or fail at once if another job does."""
    path = folder / ".phutball.lock"
    with io.FileIO(path, "a") as file, contextlib.ExitStack() as stack:
        _open_files.add(file)
        stack.callback(_open_files.discard, file)
        if not _acquire(file, path):
            raise ValueError(
                f"another job is writing to {folder}; wait for it, or use another folder"
            )
        try:
            yield
        finally:
            if not file.closed:  # In a forked child, the lock is still the parent's.
                _remove(path)


def _acquire(file: io.FileIO, path: Path) -> bool:
    try:
        _lock(file.fileno())
        # The last holder may have removed this file between the open and the lock.
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except OSError as error:
        if error.errno in _BUSY:
            return False
        if error.errno not in _UNSUPPORTED:
            raise
        _remove(path)
        raise OSError(
            error.errno,
            "its file system has no file locks, so a second job could not be kept out. Mount it "
            "with locks, or play into a local folder and copy that",
        ) from None


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
