"""Who a player is, and who a stored player was. Nothing here opens a file or runs a user's code."""

import dataclasses
import re
from typing import Self

DEFAULT_NODES = 20_000
"""The budget of an engine with no limit. For `AlphaBeta` that is level 17, so it never changes."""

# A name may hold anything. It stands last, or before 0.9.0, last but for `features`.
_NAME = re.compile(r"(?:^|,)name=(.*?)(?=(?:,features=jumps)?\Z)", re.DOTALL)


@dataclasses.dataclass(frozen=True)
class Identity:
    """All that decides a player's games, but for what a user's function computes."""

    kind: str
    options: frozenset[tuple[str, str]]
    """Those that differ from their defaults. A network is known by its file's digest."""
    function: str | None
    """What the user's function is called, if it has one."""
    play_version: int

    @classmethod
    def read(cls, text: str, play_version: int = 1) -> Self:
        """That of a player's text as jobs store it."""
        kind, _, rest = text.partition(":")
        pairs = (option.partition("=") for option in _NAME.sub("", rest).split(",") if option)
        options = {name: value for name, _, value in pairs}
        function = options.pop("fn", None) or options.pop("evaluator", None)
        if options.get("nodes") == str(DEFAULT_NODES) and not options.keys() & {"depth", "seconds"}:
            del options["nodes"]
        return cls(kind, frozenset(options.items()), function, play_version)

    @property
    def with_any_function(self) -> "Identity":
        """What must stay the same though a user vouches for the function."""
        return dataclasses.replace(self, function=self.function and "")


def name_in(text: str) -> str | None:
    """The `name` in a player's text as jobs store it."""
    found = _NAME.search(text.partition(":")[2])
    return found[1] if found else None
