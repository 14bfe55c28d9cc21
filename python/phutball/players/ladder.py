"""The ladder, and its ratings, which `make bench ONLY="ladder rungs"` writes to ladder.json."""

import dataclasses
import functools
import importlib.resources
import json
import math
from typing import Self

import numpy as np

from phutball._native import Rules
from phutball.players.kinds import AlphaBeta, Engine, Greedy, Player

# Up to 17 these never change. Each gives its own budget and noise, so that no default can move it.
RUNGS: dict[int, Player] = {
    1: Greedy(noise=0.99),
    2: Greedy(noise=0.96),
    3: Greedy(noise=0.9),
    4: Greedy(noise=0.81),
    5: Greedy(noise=0.69),
    6: Greedy(noise=0.55),
    7: Greedy(noise=0.4),
    8: Greedy(noise=0.25),
    9: Greedy(noise=0.11),
    10: Greedy(noise=0),
    11: AlphaBeta(nodes=300, noise=0.19),
    12: AlphaBeta(nodes=300, noise=0.07),
    13: AlphaBeta(nodes=300, noise=0.0),
    14: AlphaBeta(nodes=900, noise=0.0),
    15: AlphaBeta(nodes=2200, noise=0.0),
    16: AlphaBeta(nodes=6500, noise=0.0),
    # Its budget is DEFAULT_NODES. Stored folders call it "alphabeta", so it takes no option.
    17: AlphaBeta(noise=0.0),
    # These keep their ratings. When the engine changes, so must their nodes: see benches/rungs.py.
    18: Engine(nodes=62),
    19: Engine(nodes=135),
    20: Engine(nodes=240),
    21: Engine(nodes=380),
    22: Engine(nodes=800),
    23: Engine(nodes=1700),
    24: Engine(nodes=3300),
    25: Engine(nodes=30_000),
}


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
