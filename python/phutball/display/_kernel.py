"""Doing a board's work where a notebook's cells run.

Some versions of JupyterLab deliver clicks on a thread of their own. There an interrupt could not
reach a slow opponent, and a click could change the game in the middle of a cell.
"""

import asyncio
import contextlib
import signal
import threading
from collections.abc import Callable


class Home:
    """The thread that made it, which takes work through its event loop if it has one."""

    def __init__(self) -> None:
        self._thread = threading.current_thread()
        self._loop: asyncio.AbstractEventLoop | None = None
        with contextlib.suppress(RuntimeError):
            self._loop = asyncio.get_running_loop()

    def run(self, work: Callable[[], None]) -> None:
        """Do `work` now, or there as soon as that thread is free."""
        loop = self._loop
        if loop is None or not loop.is_running() or threading.current_thread() is self._thread:
            work()
        else:
            loop.call_soon_threadsafe(_interruptibly, work)


def _interruptibly(work: Callable[[], None]) -> None:
    """An idle kernel ignores interrupts."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        work()
        return
    with contextlib.suppress(KeyboardInterrupt):  # It would end the kernel's loop.
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            work()
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
