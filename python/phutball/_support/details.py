"""Results that have more to them than their dataclass fields."""

from types import SimpleNamespace
from typing import Any, ClassVar, Generic, Self, TypeVar

_Native = TypeVar("_Native")


class Detailed(Generic[_Native]):
    """A frozen dataclass whose properties are read from the core's result, when they are asked for.

    Programs unpack or loop over the fields, so all else is kept out of those and of `vars`.
    """

    __slots__ = ("__dict__", "__weakref__", "_details")
    _DETAILS: ClassVar[tuple[str, ...]]
    """The names of the properties, which a pickle holds too."""

    def _with_details(self, details: _Native) -> Self:
        object.__setattr__(self, "_details", details)
        return self

    def _known_details(self) -> _Native:
        details: _Native | None = getattr(self, "_details", None)
        if details is None:
            raise AttributeError(
                f"this {type(self).__name__} has only its fields: it was built by hand, or pickled "
                f"by a release that had no {', '.join(self._DETAILS)}"
            )
        return details

    def __getstate__(self) -> dict[str, Any]:
        if not hasattr(self, "_details"):
            return vars(self)
        return vars(self) | {"_details": {name: getattr(self, name) for name in self._DETAILS}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            object.__setattr__(
                self, name, SimpleNamespace(**value) if name == "_details" else value
            )
