"""Standard streams that are closed, full or in a narrow encoding."""

import contextlib
import io
import os
import sys
from collections.abc import Iterator

from phutball._support.stderr import Unfailing


@contextlib.contextmanager
def tolerant() -> Iterator[None]:
    """Within this, no warning or bar can stop a command, and no character can stop its result."""
    # A closed stream's number would go to the next file opened, and stray writes with it.
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:
            os.open(os.devnull, os.O_RDWR)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            with contextlib.suppress(OSError):
                stream.reconfigure(errors="replace")
    with (
        contextlib.redirect_stdout(sys.stdout or Unfailing(None)),
        contextlib.redirect_stderr(Unfailing(sys.stderr)),
    ):
        yield


def results_only() -> contextlib.AbstractContextManager[object]:
    """Within this, what a user's player prints goes to standard error."""
    return contextlib.redirect_stdout(sys.stderr)


def require_input() -> None:
    if sys.stdin is None:
        raise ValueError("standard input is closed, so there is nothing to read")
