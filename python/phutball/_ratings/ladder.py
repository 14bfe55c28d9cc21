"""The ladder's published ratings, which `make bench ONLY="ladder rungs"` writes to ladder.json."""

import dataclasses
import functools
import importlib.resources
import json
import math
from typing import Self

import numpy as np

from phutball._native import Rules


@dataclasses.dataclass(frozen=True)
class Ladder:
    """The rungs' ratings on one board, from level 1 up. They rise."""

    elos: list[float]
    is_published: bool
    """Otherwise they are those of the most similar board, and serve only to find a level."""

    @classmethod
    def on(cls, rules: Rules) -> Self:
        def unlikeness(board: str) -> float:
            return abs(math.log(Rules.parse(board).rows / rules.rows))

        board = min(_published(), key=unlikeness)
        return cls(_published()[board], board == str(rules))

    @property
    def top(self) -> int:
        return len(self.elos)

    def level(self, elo: float) -> float:
        """The fractional rung with this rating, or the nearer end."""
        return float(np.interp(elo, self.elos, range(1, self.top + 1)))


@functools.cache
def _published() -> dict[str, list[float]]:
    text = importlib.resources.files(__package__).joinpath("ladder.json").read_text("utf-8")
    return {board: [rung["elo"] for rung in rungs] for board, rungs in json.loads(text).items()}
