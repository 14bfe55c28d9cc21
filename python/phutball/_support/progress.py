"""A progress bar that has no effect on the job or on the process."""

import contextlib
import os
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np
from tqdm import tqdm

from phutball._support.stderr import Unfailing
from phutball._support.text import printable


class _Bar(tqdm):  # type: ignore[type-arg]
    # tqdm's own lock is a multiprocessing one, and making it fixes the process's start method.
    _lock = threading.RLock()
    _instances: ClassVar[Any] = weakref.WeakSet()  # The bars that this lock guards.
    monitor_interval = 0  # Its monitor is a thread that never ends.


@contextlib.contextmanager
def bar(games: int, done: int, shown: bool | None) -> Iterator[Callable[[int], object]]:
    """Gives a function that counts more games. By default the bar shows if someone may watch."""
    with _open(
        shown, total=games, initial=done, unit=" games", unit_scale=games >= 10_000, miniters=1
    ) as progress:
        yield progress.update
        progress.total = progress.n  # It is done, even if fewer games were needed.


_Setter = Callable[[float, str], None]
"""Sets a bar, from 0 to 1, and its caption."""


def gauge(left: str, right: str, shown: bool | None) -> contextlib.AbstractContextManager[_Setter]:
    """A bar that starts in the middle and moves both ways."""
    return _settable(f"{left} |{{bar}}| {right}  ", shown, share=0.5, delay=0)


def meter(name: str, shown: bool | None) -> contextlib.AbstractContextManager[_Setter]:
    """A bar of how much has been used up. Work that ends within half a second shows none."""
    return _settable(f"{name} {{percentage:3.0f}}%|{{bar}}| ", shown, share=0, delay=0.5)


@contextlib.contextmanager
def _settable(layout: str, shown: bool | None, *, share: float, delay: float) -> Iterator[_Setter]:
    steps, layout = 1000, layout + "{desc}[{elapsed}]"
    initial = round(steps * share)
    with _open(
        shown, total=steps, initial=initial, bar_format=layout, miniters=0, delay=delay
    ) as progress:

        def move(share: float, caption: str) -> None:
            progress.set_description_str(f"{caption} ", refresh=False)
            progress.update(round(steps * min(max(share, 0), 1)) - progress.n)

        yield move


def remark(text: str, shown: bool | None) -> None:
    """A line beside the bars. Unlike them, by default it also shows where nobody is watching."""
    if shown is not False:
        Unfailing(sys.stderr).write(f"{printable(text)}\n")


def checked(shown: object) -> bool | None:
    """A user's `progress`."""
    if shown is not None and not isinstance(shown, bool | np.bool_):
        raise TypeError(f"progress must be True, False or None, not {type(shown).__name__}")
    return None if shown is None else bool(shown)


def _open(shown: bool | None, **options: Any) -> _Bar:
    stream: Any = Unfailing(sys.stderr)
    watched = "ipykernel" in sys.modules or stream.isatty()
    if (shown := checked(shown)) is None:
        shown = watched
    return _Bar(
        mininterval=0.1 if watched else 5,
        dynamic_ncols=stream.isatty(),
        file=stream,
        # tqdm takes its variable only as a default, which this argument would override.
        disable=not shown or os.environ.get("TQDM_DISABLE", "") not in ("", "0"),
        **options,
    )
