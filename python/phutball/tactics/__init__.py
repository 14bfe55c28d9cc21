"""Exact answers about the next few turns, puzzles to score players on, and proofs of who wins.

>>> from phutball import tactics
>>> tactics.winning_jump("ball h15 men h16 j18")
Move('h15-h17-k19')

Whether a winning jump exists is NP-complete, so each function has a budget, `max_nodes`, and
raises `BudgetError` when that runs out. The default lasts a few seconds, and for `solve` a minute.
"""

from phutball import _native
from phutball._native import Move, Position
from phutball._support import networks
from phutball.tactics.proofs import Proof, solve
from phutball.tactics.puzzle import Puzzle, puzzles
from phutball.tactics.scores import Score, score
from phutball.tactics.suites import suite

__all__ = [
    "Proof",
    "Puzzle",
    "Score",
    "defences",
    "forced_win",
    "puzzles",
    "score",
    "solve",
    "suite",
    "winning_jump",
    "winning_placements",
]

_MAX_NODES = 20_000_000


def winning_jump(position: Position | str, *, max_nodes: int = _MAX_NODES) -> Move | None:
    """A jump that wins `position` for the side to move, or None. It need not be the shortest.

    It raises `BudgetError` after `max_nodes` steps of search. The default lasts some seconds.
    """
    return _native.winning_jump(position, max_nodes)


def defences(position: Position | str, *, max_nodes: int = _MAX_NODES) -> list[Move]:
    """The moves in `position` after which the opponent has not won and has no winning jump.

    They are among `position.moves()`, so each outcome of a jump appears once.

    It raises `BudgetError` after `max_nodes` steps of search. The default lasts some seconds.
    """
    return _native.defences(position, max_nodes)


def winning_placements(position: Position | str, *, max_nodes: int = _MAX_NODES) -> list[Move]:
    """The placements in `position` after which every reply loses, at once or to a winning jump.

    It raises `BudgetError` after `max_nodes` steps of search. The default lasts some seconds.
    """
    return _native.winning_placements(position, max_nodes)


def forced_win(
    position: Position | str, *, turns: int = 3, max_nodes: int = _MAX_NODES
) -> Move | None:
    """The first move of a quickest win in `position` against any defence, or None.

    >>> forced_win("9x7 red ball d7", turns=2)
    Move('e8')

    It runs on one thread, and keeps up to 100 MB of what it has learned.

    Args:
        turns: The most turns of the mover's own, with the winning jump among them, up to 25.
        max_nodes: After so many it raises `BudgetError`. On 19x15 each further turn can take 80
            times as long, so the default is seldom enough for five.
    """
    found = _native.forced_win(networks.shipped().core, position, turns, max_nodes, None)
    return None if found is None else found[0]
