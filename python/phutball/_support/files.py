"""Writing a file so that it is there whole, or not at all."""

import contextlib
import errno
import os
import re
import secrets
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

if sys.platform != "win32":
    import fcntl

PARTIAL = ".phutball-*.tmp"
"""The names of files still being written. Most Parquet readers pass over a leading dot."""

Stamp = tuple[int, int, int, int]
"""What changes whenever a file does: its inode, its size and its two times of change."""


def stamp(path: str | Path) -> Stamp | None:
    """None for a file so new that a change within the same tick of its clock would not show."""
    now, status = time.time_ns(), os.stat(path)  # noqa: PTH116 (A Path would triple the time.)
    changed = max(status.st_mtime_ns, status.st_ctime_ns)
    # Some file systems count in seconds, or in pairs of them.
    tick = 20_000_000 if changed % 1_000_000_000 else 2_000_000_000
    if now - changed <= tick:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def expanded(path: str | os.PathLike[str]) -> Path:
    """A user's path, with a leading `~` replaced by the home folder."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        name = Path(path).parts[0]
        raise ValueError(
            f"there is no home folder {name}; for a file or folder of that name, write ./{name}"
        ) from None


def one_file(path: str | os.PathLike[str], what: str) -> Path:
    """The path that a user gave for `what`. The file need not exist, but nothing else may."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"{what} must be the path of a file, not {type(path).__name__}")
    if (file := expanded(path)).exists() and not file.is_file():
        raise ValueError(f"{file} is not a file; a {what} is one file")  # A pipe could hang.
    return file


def is_like_path(text: str) -> bool:
    """Whether text that names no file was meant to, rather than to be a position or a game."""
    return re.search(r"[/\\]|[\w)]\.([a-z]{2,8}|[A-Z]{3})$", text) is not None


def require_svg_name(path: Path) -> None:
    if path.suffix.lower() not in (".svg", ""):
        raise ValueError(f"a picture is saved as SVG, so name it .svg, not {path.name!r}")


def write_atomically(path: Path, data: bytes, *, through_links: bool = True) -> None:
    """Replace `path` with `data`, durably. On failure the old file is untouched."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # A device or a pipe must not be replaced, and a folder is refused.
        return
    path = Path(os.path.realpath(path)) if through_links else path
    with blamed_on(path), _partial_file(path, data) as partial:
        partial.replace(path)
    sync_folder(path.parent)


def write_new(choices: Iterable[Path], data: bytes) -> Path:
    """Write `data` durably under the first of `choices` that is free. Nothing is ever replaced."""
    for path in choices:
        with contextlib.suppress(FileExistsError), blamed_on(path):
            _require_free(path)  # Saves writing the data, though only the link is free of races.
            if not _link_unnamed_file(path, data):
                _link_partial_file(path, data)
            sync_folder(path.parent)
            return path
    raise ValueError(f"{path} exists already; choose another name")


def sync_folder(folder: Path) -> None:
    """Make a folder's names survive a power cut, where the file system allows it to be asked."""
    with contextlib.suppress(OSError), _opened_folder(folder) as descriptor:
        _sync(descriptor)


def _link_unnamed_file(path: Path, data: bytes) -> bool:
    """Write a file that has no name until it is whole, so that a kill leaves nothing behind.

    Only Linux can, and not on every file system. False means that it cannot be done here.
    """
    try:
        descriptor = os.open(path.parent, getattr(os, "O_TMPFILE") | os.O_WRONLY, 0o666)  # noqa: B009
    except (AttributeError, OSError):
        return False
    with os.fdopen(descriptor, "wb") as file:
        _write(file, data)
        try:
            # Given a folder, Python calls linkat, which follows the link in /proc.
            with _opened_folder(path.parent) as folder:
                os.link(f"/proc/self/fd/{descriptor}", path.name, dst_dir_fd=folder)
        except OSError:
            if not _is_linked(path, os.fstat(descriptor)):
                _require_free(path)
                return False
    return True


def _link_partial_file(path: Path, data: bytes) -> None:
    with _partial_file(path, data) as partial:
        try:
            os.link(partial, path)
        except OSError:  # The name is taken, or the file system has no hard links.
            if not _is_linked(path, partial.stat()):
                _require_free(path)
                partial.rename(path)


def _is_linked(path: Path, file: os.stat_result) -> bool:
    """NFS can make a link and still report an error, as link(2) warns."""
    with contextlib.suppress(OSError):
        return os.path.samestat(path.lstat(), file)
    return False


def _require_free(path: Path) -> None:
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))


@contextlib.contextmanager
def _partial_file(path: Path, data: bytes) -> Iterator[Path]:
    """A hidden file beside `path` that holds `data`, with the permissions of `path`."""
    partial = path.with_name(PARTIAL.replace("*", secrets.token_hex(8)))
    try:
        with partial.open("xb") as file:
            with contextlib.suppress(OSError):
                partial.chmod(path.stat().st_mode)
            _write(file, data)
        yield partial
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def _write(file: BinaryIO, data: bytes) -> None:
    file.write(data)
    file.flush()
    _sync(file.fileno())


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    # On macOS that stops at the drive's cache. Network file systems refuse to go further.
    if sys.platform != "win32" and (full := getattr(fcntl, "F_FULLFSYNC", None)) is not None:
        try:
            fcntl.fcntl(descriptor, full)
        except OSError as error:
            if error.errno not in (errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.EINVAL):
                raise


@contextlib.contextmanager
def _opened_folder(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    """Makes an error name the user's file rather than ours."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
