"""Standard error, for words that must never stop the work they are about."""

import contextlib
import io
import os
import select
import sys
from typing import TextIO


class Unfailing(io.TextIOBase):
    """Passes text on to a stream, and drops it if that is closed, full, broken or missing."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return getattr(self._stream, "encoding", None) or "ascii"

    def fileno(self) -> int:
        return super().fileno() if self._stream is None else self._stream.fileno()

    def isatty(self) -> bool:
        with contextlib.suppress(AttributeError, OSError, ValueError):
            return self._stream is not None and self._stream.isatty()
        return False

    def write(self, text: str) -> int:
        if not isinstance(text, str):  # click tells a binary stream by writing bytes to it.
            raise TypeError(f"text must be a str, not {type(text).__name__}")
        with contextlib.suppress(OSError, ValueError):
            if self._stream is None:
                pass
            elif self._stream is sys.__stderr__ and os.name == "posix":
                self._write_unbuffered(text)
            else:
                self._stream.write(text)
                self._stream.flush()
        return len(text)

    def _write_unbuffered(self, text: str) -> None:
        """Python would keep what it cannot write, try again as it exits, and then exit with 120."""
        data, descriptor = text.encode(self.encoding, "backslashreplace"), self.fileno()
        # A pipe that nobody reads would block for ever once it was full.
        while data and select.select([], [descriptor], [], 0.05)[1]:
            data = data[os.write(descriptor, data[: select.PIPE_BUF]) :]
