"""Conway's Phutball: exact rules, fast environments, engines and bulk self-play.

>>> import phutball as pb
>>> position = pb.Position(ball="k6", men=["j7", "h8", "g10"])
>>> position.play("k6-g9-g11")
Position.parse('19x15 blue ball g11')

Importing the package registers `phutball/Phutball-v0` with Gymnasium.
"""

import importlib as _importlib
import typing as _typing

from phutball import _native, envs, players, tactics
from phutball._native import (
    BudgetError,
    IllegalMoveError,
    Move,
    NotationError,
    Position,
    Positions,
    Rules,
    perft,
)
from phutball.game import Game
from phutball.reviews import Review, ReviewedTurn, review
from phutball.side import Side

__version__: str = _native.VERSION

__all__ = [
    "BudgetError",
    "Crosstable",
    "Dataset",
    "Game",
    "IllegalMoveError",
    "Match",
    "Move",
    "NotationError",
    "Position",
    "Positions",
    "Rating",
    "Review",
    "ReviewedTurn",
    "Rules",
    "Side",
    "Standing",
    "Standings",
    "Tournament",
    "TrainingBatch",
    "display",
    "envs",
    "match",
    "perft",
    "players",
    "rate",
    "ratings",
    "review",
    "selfplay",
    "tactics",
    "tournament",
]

if _typing.TYPE_CHECKING:
    from phutball import display
    from phutball._jobs.selfplay import selfplay
    from phutball._ratings import (
        Crosstable,
        Match,
        Rating,
        Standing,
        Standings,
        Tournament,
        match,
        rate,
        ratings,
        tournament,
    )
    from phutball.datasets import Dataset, TrainingBatch
else:

    def __getattr__(name: str) -> object:
        if name == "display":
            return _importlib.import_module("phutball.display")
        # These need pyarrow, which is slow to load.
        if name in ("Dataset", "TrainingBatch"):
            return getattr(_importlib.import_module("phutball.datasets"), name)
        if name == "selfplay":
            return getattr(_importlib.import_module("phutball._jobs.selfplay"), name)
        if name in __all__:
            return getattr(_importlib.import_module("phutball._ratings"), name)
        raise AttributeError(f"module 'phutball' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
