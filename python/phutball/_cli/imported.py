"""Users' own players, named on the command line as `bots.py:mine` or `package.module:mine`.

Only a command's arguments are read this way. `players.parse`, which also reads what files say,
never imports anything.
"""

import dataclasses
import functools
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from phutball import _native, players
from phutball._cli.loading import Command
from phutball.players import Player


def is_source(text: str) -> bool:
    """Whether `text` names a player by where its code is."""
    where, _, attribute = text.strip().rpartition(":")
    if where.lower() in ("level", *players.text.KINDS) or not _is_dotted(attribute):
        return False
    return where.endswith(".py") or _is_dotted(where)


def read_players(texts: Iterable[str]) -> list[Player | str]:
    """The players of one command. A built-in one stays text, which is also its name."""
    command = Command.begin()

    def read(text: str) -> Player | str:
        if text.strip().endswith(".py"):
            raise ValueError(f"name the player in that file too, as in {text}:mine")
        return Imported(text.strip(), command) if is_source(text) else text

    return [read(text) for text in texts]


@dataclasses.dataclass(frozen=True)
class Imported(Player):
    """It pickles as where to find it, so each worker loads the code and its network for itself."""

    source: str
    command: Command

    def _core(self) -> _native.Player:
        player = self._player()
        for field in ("fn", "evaluator"):
            if (function := getattr(player, field, None)) is not None:
                changes = {field: functools.partial(self._call, function), "name": str(self)}
                player = dataclasses.replace(player, **changes)
        return player._core()

    def _choose_after(
        self, earlier: list[_native.Position], position: _native.Position, seed: int
    ) -> _native.Move:
        return self._core().choose(position, seed, earlier)

    def __str__(self) -> str:
        return self._name or self.source

    @property
    def _name(self) -> str | None:
        return self._player()._name

    @property
    def _identity(self) -> str:
        return self._player()._identity

    @property
    def _raised_version(self) -> dict[str, int]:
        return self._player()._raised_version

    def _player(self) -> Player:
        where, _, attribute = self.source.rpartition(":")
        module = self._call(self.command.module, where)
        try:
            found: Any = functools.reduce(getattr, attribute.split("."), module)
        except AttributeError:
            raise ValueError(f"{where} has nothing called {attribute}") from None
        if not isinstance(found, Player) and not callable(found):
            kind = type(found).__name__
            raise ValueError(f"{self.source} must be a player or a function, not {kind}")
        return found if isinstance(found, Player) else players.Function(found)

    def _call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        """Turns a failure of the user's code into one line that says where it happened."""
        try:
            return function(argument)
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f for f in frames if _is_users(Path(f.filename))]
            place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
            raise ValueError(f"{self.source}: {type(error).__name__}: {error}{place}") from None


def _is_dotted(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def _is_users(path: Path) -> bool:
    """Whether it is a file, and no part of this package, of Python or of an installed library."""
    libraries = (Path(__file__).parents[1], Path(traceback.__file__).parent)
    is_library = "site-packages" in path.parts or any(map(path.is_relative_to, libraries))
    return path.is_file() and not is_library
