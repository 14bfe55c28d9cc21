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
    "Actor",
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
    from phutball._ratings.levels import rate
    from phutball._ratings.matches import match
    from phutball._ratings.round_robin import tournament
    from phutball._ratings.stored import ratings
    from phutball.actor import Actor
    from phutball.comparisons import Crosstable, Match, Rating, Standing, Standings, Tournament
    from phutball.datasets import Dataset, TrainingBatch
else:
    # These load on first use, since they need pyarrow, which is slow to import.
    _HOMES = {
        "Actor": "actor",
        "selfplay": "_jobs.selfplay",
        "match": "_ratings.matches",
        "rate": "_ratings.levels",
        "ratings": "_ratings.stored",
        "tournament": "_ratings.round_robin",
        "Dataset": "datasets",
        "TrainingBatch": "datasets",
    }

    def __getattr__(name: str) -> object:
        if name == "display":
            return _importlib.import_module("phutball.display")
        if name not in __all__:
            raise AttributeError(f"module 'phutball' has no attribute {name!r}")
        home = _HOMES.get(name, "comparisons")
        return getattr(_importlib.import_module(f"phutball.{home}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
