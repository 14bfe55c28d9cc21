"""Pickles that carry a format version, so that later releases can open them."""

from typing import Any

FORMAT = 1


class Versioned:
    """Pickles and copies as `(FORMAT, state)`. The class's full name is part of the format."""

    def _state(self) -> dict[str, Any]:
        return dict(vars(self))

    def _restore(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        return FORMAT, self._state()

    def __setstate__(self, saved: tuple[int, dict[str, Any]]) -> None:
        version, state = saved
        if version != FORMAT:
            raise ValueError(
                f"this {type(self).__name__} was pickled in format {version} by a newer "
                "phutball; upgrade to read it"
            )
        self._restore(dict(state))
