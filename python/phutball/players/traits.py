"""What the package needs to know of a player, and what it can ask it to do."""

import dataclasses
from collections.abc import Callable
from typing import Any, Literal

from phutball import _native
from phutball._support.encoding import Encoding, Frame
from phutball.players.identity import Identity
from phutball.players.results import Analysis, EngineAnalysis, SearchResult


@dataclasses.dataclass(frozen=True)
class Code:
    """A user's function. It gives a move for a position, or the rest for a batch."""

    call: Callable[[Any], Any]
    gives: Literal["move", "actions", "evaluation"]
    encoding: Encoding | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Traits:
    """Whatever a player cannot do is None."""

    core: Callable[[], _native.Player]
    text: str
    """What a job stores of it."""
    play_version: int
    version: str | None
    code: Code | None = None
    is_sent_whole: bool = True
    """Otherwise each worker loads a copy for itself."""
    analyse: Callable[..., Analysis] | None = None
    """Finds a move, its score and its line, within limits on nodes, seconds and depth."""
    rank: Callable[..., EngineAnalysis] | None = None
    """Does that for several moves, and gives their chances."""
    search: Callable[..., SearchResult] | None = None
    frame: Frame = "mover"
    """That of the search's arrays."""
    rules: _native.Rules | None = None
    """Those that it was made for, if it plays on no other board."""
    require_board: Callable[[_native.Rules], None] = lambda _: None

    @property
    def identity(self) -> Identity:
        return Identity.read(self.text, self.play_version)
