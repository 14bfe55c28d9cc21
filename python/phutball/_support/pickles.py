"""Pickles that later releases can open: they carry a format version and record public names."""

import sys
from typing import Any

from phutball import _native

FORMAT = 2
"""It has entries that format 1 lacks. Whoever restores a state supplies their defaults."""

# Pickles of 0.1.0 name these modules, which have gone. Their classes are now public, so the
# package itself stands in for them.
for _gone in ("phutball._data.round_robin", "phutball._data.standings"):
    sys.modules[_gone] = sys.modules["phutball"]


def _unpickle(_version: int, kind: str, text: str) -> object:
    """What the pickles of 0.1.0 call."""
    return _native.Move(text) if kind == "Move" else getattr(_native, kind).parse(text)


vars(_native)["unpickle"] = _unpickle


class Versioned:
    """Pickles and copies as `(FORMAT, state)`. A subclass's `__module__` is its public one."""

    def _state(self) -> dict[str, Any]:
        return dict(vars(self))

    def _restore(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        return FORMAT, self._state()

    def __setstate__(self, saved: tuple[int, dict[str, Any]]) -> None:
        version, state = saved
        if version > FORMAT:
            raise ValueError(
                f"this {type(self).__name__} was pickled in format {version} by a newer "
                "phutball; upgrade to read it"
            )
        self._restore(dict(state))
