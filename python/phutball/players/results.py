"""What players' searches find."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from phutball._native import Move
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


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class SearchResult(Versioned):
    """What a tree search found in B positions, with a column for each of the A actions.

    Arrays are in each position's mover's frame, and values are from -1 to 1 for that side.

    Attributes:
        actions: `int64 (B,)`. The action to play.
        policy: `float32 (B, A)`. The improved policy, which is 0 for illegal actions and sums to 1.
        values: `float32 (B,)`. That policy's value.
        visits: `int64 (B, A)`. The simulations that each action had. A known win gets them all.
        action_values: `float32 (B, A)`. The mean value of those, or NaN where there were none.
        lines: B tuples of `Move`, which are never flipped. Each has the chosen action and then the
            most visited ones, for up to 30 actions, and any winning jump that the search saw. A
            later jump that it left unfinished is dropped. If the first is unfinished, it is ended
            as soon as it can be without an own goal.
    """

    actions: NDArray[np.int64]
    policy: NDArray[np.float32]
    values: NDArray[np.float32]
    visits: NDArray[np.int64]
    action_values: NDArray[np.float32]
    lines: tuple[tuple[Move, ...], ...]

    def __repr__(self) -> str:
        count, actions = self.policy.shape
        return f"<SearchResult: {count:,} position{'s' * (count != 1)}, {actions} actions each>"
