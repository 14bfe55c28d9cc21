"""What players' searches find."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from phutball import _native
from phutball._native import Move
from phutball._support.details import Detailed
from phutball._support.pickles import Versioned


@dataclasses.dataclass(frozen=True)
class Analysis(Versioned):
    """What an engine makes of a position.

    `score` is the mover's advantage in rows. A win on the `n`th turn from now, both sides' turns
    counted, scores `1000 - n`, and such a loss `n - 1000`. `line` begins with `move`, and `depth`
    is that of the last iteration finished.
    """

    move: Move
    score: float
    line: tuple[Move, ...]
    depth: int
    nodes: int


@dataclasses.dataclass(frozen=True)
class EngineAnalysis(Analysis):
    """An `Analysis`, with what only the learned engine can tell. Its `line` leads to its score.

    Short of a win or a loss, `score` is the logarithm of the odds of a win, which near the centre
    is about the mover's advantage in rows.
    """

    value: float
    """From -1 to 1: an estimate of the mover's chance of winning, less that of losing."""
    proved: bool
    """Whether the score is a win or a loss that is proved to come that soon, or sooner."""
    alternatives: tuple["EngineAnalysis", ...]
    """The next best moves, in order."""


@dataclasses.dataclass(frozen=True, eq=False)
class SearchResult(Detailed[_native.SearchResult]):
    """What a tree search found in B positions, each in its mover's frame.

    The properties are made when they are first read.
    """

    _DETAILS = ("visits", "action_values", "lines")

    actions: NDArray[np.int64]
    """`(B,)`: the action to play."""
    policy: NDArray[np.float32]
    """`(B, num_actions)`: the improved policy, which is 0 for illegal actions and sums to 1."""
    values: NDArray[np.float32]
    """`(B,)`: the value of that policy for the side to move, from -1 to 1."""

    @property
    def visits(self) -> NDArray[np.int64]:
        """`(B, num_actions)`: the simulations that each action had. A known win gets them all."""
        return self._known_details().visits

    @property
    def action_values(self) -> NDArray[np.float32]:
        """`(B, num_actions)`: each action's mean value for the side to move; NaN if unvisited."""
        return self._known_details().action_values

    @property
    def lines(self) -> tuple[tuple[Move, ...], ...]:
        """For each position, the turns that the search expects, the first being its own.

        Moves are never flipped.
        """
        return self._known_details().lines
