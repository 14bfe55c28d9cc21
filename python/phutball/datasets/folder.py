"""A folder of shards: who may write to it, and how."""

import contextlib
import errno
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import filelock

from phutball._support.files import PARTIAL, expanded, sync_folder, write_atomically, write_new
from phutball.datasets.scan import is_shard, scan, visible
from phutball.datasets.shard import FORMAT, Settings, Shard

# 524 is Linux's own number for "not supported", which Cray's file systems let out.
_NO_LOCKS = {errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL, 524}


def local_path(path: str | os.PathLike[str], name: str) -> Path:
    """A dataset's folder, from a user's argument."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"{name} must be the path of a folder, not {type(path).__name__}")
    if path == "" or "://" in str(path):
        raise ValueError(f"{name} must be the path of a local or mounted folder, not {path!r}")
    return expanded(path)


def contents(folder: Path) -> list[str]:
    """What is visible in a folder that is to be written to, and need not exist yet."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; a dataset needs a folder")
    return visible(folder) if folder.is_dir() else []


def shard_name(first: int, ending: str = "") -> str:
    return f"games-{first:012}{ending}.parquet"


def store(folder: Path, first: int, data: bytes) -> None:
    """Add a shard to a folder that `claim` holds."""
    # After a renaming, a file of the usual name may hold other games. Shards are told apart by
    # what they hold, so any free name will do.
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    with _explained(folder):
        write_new((folder / shard_name(first, ending) for ending in endings), data)


def migrate(folder: Path, shards: Sequence[Shard], settings: Settings) -> None:
    """Bring a folder that `claim` holds to today's format, and to these settings.

    Each file is replaced whole by one with the same games, so a kill loses nothing. Other tools
    take the columns from the first file, which therefore goes last.
    """
    for shard in reversed(shards):
        if shard.version < FORMAT or not shard.is_packed or shard.settings != settings:
            assert isinstance(shard.source, Path)
            with _explained(folder):
                write_atomically(shard.source, shard.rewritten(settings), through_links=False)


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[list[Shard]]:
    """Hold a folder for one job, and give the shards that it has already."""
    held = contents(folder)
    if held and not any(map(is_shard, held)):
        raise ValueError(
            f"{folder} already holds {held[0]!r}, which is no part of a dataset. "
            "Choose a new or empty folder."
        )
    with contextlib.ExitStack() as stack:
        with _explained(folder):
            folder.mkdir(parents=True, exist_ok=True)
            sync_folder(folder.parent)
            stack.enter_context(locked(folder))
        shards = scan(folder, reuse=True)
        for leftover in folder.glob(PARTIAL):
            leftover.unlink()
        yield shards


def locked(folder: Path) -> contextlib.AbstractContextManager[object]:
    """Hold the folder, or fail at once if another job does. The lock goes when its process dies."""
    try:
        lock = filelock.FileLock(folder / ".phutball.lock", blocking=False, fallback_to_soft=False)
        return lock.acquire()
    except filelock.Timeout:
        why = f"another job is writing to {folder}; wait for it, or use another folder"
        raise ValueError(why) from None
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        raise OSError(
            error.errno,
            "its file system has no file locks, so a second job could not be kept out. Mount it "
            "with locks, or play into a local folder and copy that",
        ) from None


@contextlib.contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(
            error.errno,
            f"cannot write to {folder}: {error.strerror}. The finished shards are whole, and "
            "the same job goes on from them once that is mended",
        ) from None
