"""Writing a file so that it is there whole, or not at all."""

import contextlib
import os
import secrets
from pathlib import Path

PARTIAL = ".phutball-*.tmp"
"""The names of files still being written. Parquet readers pass over names with a leading dot."""


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` with `data`, durably. On failure the old file is untouched."""
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # A device or a pipe must not be replaced, and a folder is refused.
        return
    path = Path(os.path.realpath(path))  # Through a link, not over it.
    partial = path.with_name(PARTIAL.replace("*", secrets.token_hex(8)))
    try:
        with partial.open("xb") as file:
            with contextlib.suppress(OSError):
                partial.chmod(path.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make a folder's names survive a power cut, where the file system allows it to be asked."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
