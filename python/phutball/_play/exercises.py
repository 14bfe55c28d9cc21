"""Sessions with a set task: a puzzle, or the defence against a proof."""

from collections.abc import Sequence
from typing import Self

from phutball import players
from phutball._play.session import Session
from phutball.game import Game, game_of
from phutball.players import Player
from phutball.side import other
from phutball.tactics import Proof, Puzzle
from phutball.tactics.puzzle import solves

REFUTER = "engine:nodes=20000"
"""Who replies in a puzzle."""


class Attempt(Session):
    """At the first of some puzzles. Its first move decides it, and play can go on from there."""

    noun = "Puzzle"

    def __init__(
        self, puzzles: Sequence[Puzzle], opponent: Player | str | None, seed: int | None
    ) -> None:
        self.puzzle, self._puzzles, self._opponent = puzzles[0], puzzles, opponent
        if not self.puzzle.solutions:
            raise ValueError("the puzzle has no solution")
        for solution in self.puzzle.solutions:
            self.puzzle.position.play(solution)  # One that is built by hand may be wrong.
        super().__init__(Game(self.puzzle.position), opponent, self.puzzle.position.turn, seed)

    def successor(self) -> Self:
        return type(self)(self._puzzles[1:], self._opponent, self._seed)

    @property
    def is_solved(self) -> bool | None:
        """None before the first move."""
        return solves(self.puzzle, self.game.moves[0]) if self.game.moves else None

    @property
    def is_judged(self) -> bool:
        """Whether the board shows the move that decides it."""
        return len(self.game.moves) == 1

    @property
    def reply_is_due(self) -> bool:
        return self.opponent_to_move and not self.is_judged

    @property
    def is_worth_keeping(self) -> bool:
        """A guess and its reply are not yet a game."""
        return len(self._line) > 2

    @property
    def buttons(self) -> dict[str, bool]:
        more = {"skip": True} if len(self._puzzles) > 1 else {}
        return {"go": self.opponent_to_move, "answer": True, **more}


class Defence(Session):
    """The person has the side that is proved to lose.

    It begins after `turn` moves of the main line, or where that side has its last choice.
    """

    noun = "Defence"

    def __init__(self, proof: Proof, turn: int = 0) -> None:
        self.proof = proof
        winner = players.Function(proof.choose, name="the proof")
        moves = proof.line[: min(turn, max(losers_turns(proof), default=0))]
        super().__init__(game_of(proof.position, moves), winner, other(proof.winner), 0)

    @property
    def buttons(self) -> dict[str, bool]:
        return {"go": self.opponent_to_move, "new": self.is_over or self.has_moved}


def losers_turns(proof: Proof) -> range:
    """The numbers of moves of the main line after which the loser must move."""
    return range(int(proof.position.turn == proof.winner), len(proof.line), 2)
