"""Users' own players, named on the command line as `bots.py:mine` or `package.module:mine`.

Only a command's arguments are read this way. `players.parse` never imports anything.
"""

import contextlib
import dataclasses
import functools
import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from phutball import _native, players
from phutball._cli.loading import Command, Namespace
from phutball.players import Player
from phutball.players.kinds import traits
from phutball.players.text import is_source
from phutball.players.traits import Traits


def read_players(texts: Iterable[str]) -> list[Player | str]:
    """The players of one command. A built-in one stays text, which is also its name."""
    command = Command.begin()

    def read(text: str) -> Player | str:
        if text.strip().endswith(".py"):
            raise ValueError(f"name the player in that file too, as in {text}:mine")
        return Imported(text.strip(), command) if is_source(text) else text

    return [read(text) for text in texts]


@dataclasses.dataclass(frozen=True, repr=False)
class Imported(Player):
    """It pickles as where to find it, so each worker loads the code and its network for itself."""

    source: str
    command: Command

    def __post_init__(self) -> None:
        vars(self).update(name=self.loaded().name)

    def _core(self) -> _native.Player:
        return self._traits().core()

    def _traits(self) -> Traits:
        """Those of the player that it stands for, whose function runs among its own modules."""
        wrapped = player = self.loaded()
        for field in ("fn", "evaluator"):
            if (function := getattr(player, field, None)) is not None:
                call: Any = functools.partial(self._call, self._place()[0], function)
                wrapped = dataclasses.replace(player, **{field: call}, name=str(self))
        return dataclasses.replace(traits(wrapped), text=traits(player).text, is_sent_whole=False)

    def __str__(self) -> str:
        return self.name or self.source

    def _place(self) -> tuple[Namespace, str]:
        with self._blamed():
            return self.command.find(self.source.rpartition(":")[0])

    def loaded(self) -> Player:
        where, _, attribute = self.source.rpartition(":")
        namespace, name = self._place()
        with self._blamed():
            module = namespace.load(name)
        try:
            found: Any = functools.reduce(getattr, attribute.split("."), module)
        except AttributeError:
            raise ValueError(f"{where} has nothing called {attribute}") from None
        if not isinstance(found, Player) and not callable(found):
            kind = type(found).__name__
            raise ValueError(f"{self.source} must be a player or a function, not {kind}")
        return found if isinstance(found, Player) else players.Function(found)

    def _call(self, namespace: Namespace, function: Callable[[Any], Any], argument: Any) -> Any:
        with self._blamed(), namespace.entered():
            return function(argument)

    @contextlib.contextmanager
    def _blamed(self) -> Iterator[None]:
        """Turns a failure of the user's code into one line that says where it happened."""
        try:
            yield
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f for f in frames if _is_users(Path(f.filename))]
            place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
            raise ValueError(f"{self.source}: {type(error).__name__}: {error}{place}") from None


def _is_users(path: Path) -> bool:
    """Whether it is a file, and no part of this package, of Python or of an installed library."""
    libraries = (Path(__file__).parents[1], Path(traceback.__file__).parent)
    is_library = "site-packages" in path.parts or any(map(path.is_relative_to, libraries))
    return path.is_file() and not is_library
