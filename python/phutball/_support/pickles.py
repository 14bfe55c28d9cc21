"""Pickles that later releases can open, because they carry a format version."""

from typing import Any

from phutball._support import upgrades

FORMAT = 4


class Versioned:
    """Pickles and copies as `(FORMAT, state)`. A subclass restores only today's state."""

    def _state(self) -> dict[str, Any]:
        return dict(vars(self))

    def _restore(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        return FORMAT, self._state()

    def __setstate__(self, saved: Any) -> None:
        version, state = saved if isinstance(saved, tuple) else (1, saved)
        if version > FORMAT:
            raise ValueError(
                f"this {type(self).__name__} was pickled in format {version} by a newer "
                "phutball; upgrade to read it"
            )
        self._restore(upgrades.upgraded(type(self), dict(state), version))
