"""Exact answers about the next few turns, puzzles made from them, and proofs of who wins.

>>> from phutball import tactics
>>> tactics.winning_jump("ball h15 men h16 j18")
Move('h15-h17-k19')

Whether a winning jump exists is NP-complete, so each function has a budget, `max_nodes`, and
raises `BudgetError` when that runs out. The default lasts a few seconds, and for `solve` a minute.
"""

import dataclasses
from collections.abc import Iterable
from typing import Literal

from phutball import _native
from phutball._native import Move, Position, Rules
from phutball._support import networks
from phutball._support.pickles import Versioned
from phutball.tactics.proofs import Proof, solve

__all__ = [
    "Proof",
    "Puzzle",
    "defences",
    "forced_win",
    "puzzles",
    "solve",
    "winning_jump",
    "winning_placements",
]

_MAX_NODES = 20_000_000


def winning_jump(position: Position | str, *, max_nodes: int = _MAX_NODES) -> Move | None:
    """A jump that wins for the side to move, or None if there is none. It need not be shortest."""
    return _native.winning_jump(position, max_nodes)


def defences(position: Position | str, *, max_nodes: int = _MAX_NODES) -> list[Move]:
    """The moves after which the opponent has not won and has no winning jump.

    They are among `position.moves()`, so each outcome of a jump appears once.
    """
    return _native.defences(position, max_nodes)


def winning_placements(position: Position | str, *, max_nodes: int = _MAX_NODES) -> list[Move]:
    """The placements after which every reply loses, at once or to a winning jump."""
    return _native.winning_placements(position, max_nodes)


def forced_win(
    position: Position | str, *, turns: int = 3, max_nodes: int = _MAX_NODES
) -> Move | None:
    """A move that wins within `turns` of the mover's own against any defence, or None if none does.

    >>> forced_win("9x7 red ball d7", turns=2)
    Move('e8')

    The move begins a quickest win. `turns` is from 1 to 25, and counts the winning jump.
    """
    found = _native.forced_win(networks.shipped().core, position, turns, max_nodes, None)
    return None if found is None else found[0]


@dataclasses.dataclass(frozen=True)
class Puzzle(Versioned):
    """A position, all of its solutions, and the hops of the shortest winning jump at stake."""

    position: Position
    solutions: tuple[Move, ...]
    hops: int
    """It is 0 in a puzzle of the kind "forced", where the defence decides which jump wins."""
    turns: int | None = dataclasses.field(default=None, kw_only=True)
    """For that kind alone, the mover's own turns in the quickest win."""


Starts = Position | Puzzle | str | Iterable[Position | Puzzle | str] | None
"""What every `start` option takes."""


def puzzles(
    kind: Literal["win", "defend", "force", "forced"],
    *,
    count: int = 100,
    hops: int | None = None,
    turns: int | None = None,
    rules: Rules | str | None = None,
    seed: int = 0,
) -> list[Puzzle]:
    """Distinct positions with exact solutions, for either side. They can be a `start`.

    Args:
        kind: "win": the solutions are the winning jumps, one for each outcome, shortest first.
            "defend": the opponent threatens to win, and they are the `defences`.
            "force": there is no winning jump yet, and they are the `winning_placements`.
            "forced": the quickest `forced_win` takes `turns`, and they are all its first moves.
        hops: The length, 1 to 16, of the shortest win: the mover's, the threatened one, or the
            one that the best placement threatens. By default a mixture, up to 6, or for
            "force" up to 4: longer ones are rare, and take far longer to find.
        turns: For "forced", in place of `hops`: 2 to 5. By default a mixture, up to 4.

    Raises:
        BudgetError: The board yields too few such puzzles.
    """
    found = _native.puzzles(kind, count, (hops, turns), rules, seed, networks.shipped().core)
    return [Puzzle(at, tuple(moves), hops, turns=turns) for at, moves, hops, turns in found]
