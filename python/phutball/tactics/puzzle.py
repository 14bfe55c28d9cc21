"""Positions with all of their solutions."""

import contextlib
import dataclasses
from collections.abc import Iterable
from typing import Literal

from phutball import _native
from phutball._drawing.page import of_position
from phutball._native import Move, Position, Rules
from phutball._support import networks
from phutball._support.pickles import Versioned
from phutball._support.tables import line

Kind = Literal["win", "defend", "force", "forced"]


@dataclasses.dataclass(frozen=True, repr=False)
class Puzzle(Versioned):
    """A position with all of its solutions. It shows its task, and `display.play` sets it.

    Attributes:
        position: Either side may be to move.
        solutions: The moves that solve it, with one path for each outcome.
        hops: The length of the shortest winning jump at stake. It is 0 in the kind "forced", where
            the defence decides which jump wins.
        turns: In that kind, the mover's own turns in the quickest win. Otherwise it is None, or in
            a suite 1.
        kind: "win", "defend", "force" or "forced", as `puzzles` describes them. One that you
            build yourself may have None.
    """

    position: Position
    solutions: tuple[Move, ...]
    hops: int
    turns: int | None = dataclasses.field(default=None, kw_only=True)
    kind: Kind | None = dataclasses.field(default=None, kw_only=True, compare=False)

    def __repr__(self) -> str:
        at = self.position
        return f"<Puzzle on {at.rules}, ball on {at.ball}, for {at.turn}: {task_of(self)}>"

    def _repr_html_(self) -> str:
        task = f"{self.position.turn.title()}'s task: {task_of(self)}."
        return line(f"{task} Try it with display.play.") + of_position(self.position)


def task_of(puzzle: Puzzle) -> str:
    """What the side to move is to do. One with no kind may still tell what it is."""
    at = puzzle.position
    if puzzle.kind == "defend":
        return "stop the threat of a winning jump"
    if puzzle.kind == "force":
        return "place a man so that every reply loses"
    if (puzzle.turns or 1) > 1:
        return f"begin a forced win in {puzzle.turns} turns"
    with contextlib.suppress(ValueError, IndexError):  # One that is built by hand may be wrong.
        if at.play(puzzle.solutions[0]).winner == at.turn:
            return "win with a jump"
    return "find the right move"


def solves(puzzle: Puzzle, move: Move) -> bool:
    """Whether it leads where a solution does."""
    play = puzzle.position.play
    return play(move) in map(play, puzzle.solutions)


Starts = Position | Puzzle | str | Iterable[Position | Puzzle | str] | None
"""What every `start` option takes."""


def puzzles(
    kind: Kind,
    *,
    count: int = 100,
    hops: int | None = None,
    turns: int | None = None,
    rules: Rules | str | None = None,
    seed: int = 0,
) -> list[Puzzle]:
    """Distinct positions with exact solutions. They can be the `start` of games.

    Most puzzles of the first three kinds that a simple habit would solve are dropped. Of the wins
    of four hops or more that always hopping forward would solve, 1 in 32 is kept. Of the defences
    that a man beside the ball would solve, 1 in 8 is kept.

    "forced" puzzles come from quick games of the engine, on all cores, so a later release may give
    others for the same seed. Only the positions that are quickest to search through are kept. On
    19x15 one of 5 turns takes seconds, and a smaller board is much faster.

    Args:
        kind: In "win", the solutions are the winning jumps, shortest first. In "defend", the
            opponent threatens a winning jump and the mover has none, and they are the `defences`.
            In "force", the mover has none yet, and they are the `winning_placements`. In "forced",
            the quickest `forced_win` takes `turns`, and they are all its first moves.
        count: How many to make.
        hops: From 1 to 16, the length of the shortest win: the mover's, the threatened one, or one
            that a solution threatens. By default a mixture up to 6, or for "force" up to 4. A
            "force" puzzle of 6 hops takes about half a second to find, and one of 12 takes some
            seconds.
        turns: For "forced", in place of `hops`, from 2 to 5. By default a mixture up to 4.
        rules: By default, 19x15.
        seed: The same seed gives the same puzzles.

    Raises:
        BudgetError: The board yields too few such puzzles. That takes some seconds to find.
    """
    found = _native.puzzles(kind, count, (hops, turns), rules, seed, networks.shipped().core)
    return [
        Puzzle(at, tuple(moves), hops, turns=turns, kind=kind) for at, moves, hops, turns in found
    ]
