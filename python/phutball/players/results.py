"""What players' searches find."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from phutball._native import Move
from phutball._support.pickles import Versioned
from phutball._support.text import counted


@dataclasses.dataclass(frozen=True)
class Analysis(Versioned):
    """What an engine makes of a position.

    Attributes:
        move: The best move.
        score: The mover's advantage in rows, of which having the move is about 1.7 to `AlphaBeta`.
            A win on turn `n` from now, with both sides' turns counted, scores `1000 - n`, and such
            a loss `n - 1000`.
        line: The move, and the play that it expects.
        depth: The whole turns of the last iteration that was finished.
        nodes: The positions that were searched.
    """

    move: Move
    score: float
    line: tuple[Move, ...]
    depth: int
    nodes: int


@dataclasses.dataclass(frozen=True)
class EngineAnalysis(Analysis):
    """An `Analysis`, with what only the learned engine can tell.

    It has the same `move`, `depth` and `nodes`. Short of a win or a loss, its `score` is the
    logarithm of the odds of a win. On 19x15, 1 is about a row near the centre. Its `line` ends in
    the announced win or loss, in the position that the score comes from, or in a repetition, which
    scores 0.

    Attributes:
        value: From -1 to 1. The mover's chance of winning less that of losing, in the
            engine's own games on such a board with so many nodes. Between weaker players, a lead
            is worth less.
        proved: Whether an announced win or loss is proved to come that soon, or sooner. Any other
            is a guess, and the search goes on testing it.
        alternatives: The next `top - 1` moves in order, each with its own score and line. There are
            fewer if the budget was too small to come to them.
    """

    value: float
    proved: bool
    alternatives: tuple["EngineAnalysis", ...] = dataclasses.field(repr=False)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class SearchResult(Versioned):
    """What a search found in B positions, with a column for each of the A actions.

    Arrays are in the search's `frame`, and values are from -1 to 1 for the side to move.

    Attributes:
        actions: `int64 (B,)`. The action to play.
        policy: `float32 (B, A)`. The improved policy, which is 0 for illegal actions and sums to 1.
        values: `float32 (B,)`. That policy's value.
        visits: `int64 (B, A)`. The simulations that each action had. A known win gets them all.
        action_values: `float32 (B, A)`. The mean value of those, or NaN where there were none.
        lines: B tuples of `Move`, which are never flipped. Each has the chosen action and then the
            most visited ones, for up to 30 actions, and any winning jump that the search saw. A
            later jump that it left unfinished is dropped. If the first is unfinished, it is ended
            as soon as it can be without an own goal. The engine gives the line that it expects.
    """

    actions: NDArray[np.int64]
    policy: NDArray[np.float32]
    values: NDArray[np.float32]
    visits: NDArray[np.int64]
    action_values: NDArray[np.float32]
    lines: tuple[tuple[Move, ...], ...]

    def __repr__(self) -> str:
        count, actions = self.policy.shape
        return f"<SearchResult: {counted(count, 'position')}, {actions} actions each>"
