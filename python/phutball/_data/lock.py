"""One job at a time in a folder.

The lock is the operating system's, so it goes when its process dies. It is a POSIX record lock
because `flock` passes to forked workers, which would hold it on after the job was killed.
Record locks do not keep a process's own threads apart, so those are tracked here.
"""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator
from pathlib import Path

if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(descriptor: int) -> None:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


_holders: dict[tuple[int, Path], object] = {}


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder, or fail at once if another job does."""
    busy = ValueError(f"another job is writing to {folder}; wait for it, or use another folder")
    path, me = folder.resolve() / ".phutball.lock", object()
    key = (os.getpid(), path)
    if _holders.setdefault(key, me) is not me:
        raise busy
    with contextlib.ExitStack() as stack:
        stack.callback(_holders.pop, key)
        file = stack.enter_context(path.open("ab"))
        try:
            _lock(file.fileno())
            # The last holder may have removed this file between the open and the lock.
            ours = os.path.samestat(os.fstat(file.fileno()), path.stat())
        except OSError as error:
            if error.errno not in (errno.EACCES, errno.EAGAIN, errno.ENOENT):
                raise
            ours = False
        if not ours:
            raise busy
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                path.unlink()
