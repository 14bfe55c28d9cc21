"""The file in which `solve` keeps its search."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator

from phutball._native import BudgetError, Proving
from phutball._support.files import one_file, write_atomically

SECONDS = 60
"""How long it waits between saves."""
SHARE = 0.05
"""It waits longer if saving would take more of the time than this."""


class Checkpoint:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path, self._due = one_file(path, "checkpoint"), 0.0

    def read(self, max_megabytes: int) -> tuple[str, bytes] | None:
        """Its name and its bytes, unless it has none yet."""
        path = self._path
        if not path.exists():
            return None
        size = path.stat().st_size / 2**20
        if isinstance(max_megabytes, int) and size > max_megabytes > 0:
            raise ValueError(
                f"{path} has {size:,.0f} MB, so it is no checkpoint of a search "
                f"that fits in max_megabytes={max_megabytes}"
            )
        return (str(path), path.read_bytes()) if size else None

    @contextlib.contextmanager
    def keeping(self, search: Proving) -> Iterator[Callable[[], None]]:
        """Gives a function to call often. It saves at once, so that a bad path wastes no work."""

        def save() -> None:
            began = time.monotonic()
            write_atomically(self._path, search.to_bytes())
            self._due = began + max(SECONDS, (time.monotonic() - began) / SHARE)

        save()
        try:
            yield lambda: save() if time.monotonic() >= self._due else None
        except (BudgetError, KeyboardInterrupt, SystemExit):
            save()
            raise
        save()
