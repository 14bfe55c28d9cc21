"""A game as a history of moves."""

from typing import Any

from phutball._native import IllegalMoveError, Move, Position, as_position
from phutball._pickles import Versioned
from phutball._side import Side


class Game(Versioned):
    """A start, the moves played from it, and tags such as the players' names.

    >>> game = Game()
    >>> game.play("h11")
    >>> game.play("*h12")
    >>> game.moves
    (Move('h11'), Move('h10-h12'))
    """

    __module__ = "phutball"

    def __init__(self, start: Position | str | None = None) -> None:
        self._positions = [as_position(start)]
        self._moves: list[Move] = []
        self.tags: dict[str, str] = {}

    def play(self, move: Move | str) -> None:
        """Play a whole turn. A refused move changes nothing."""
        full, after = self.position._resolve(move)
        self._moves.append(full)
        self._positions.append(after)

    def undo(self) -> Move:
        """Take back the last move, and return it."""
        if not self._moves:
            raise IllegalMoveError("there is no move to undo")
        self._positions.pop()
        return self._moves.pop()

    @property
    def position(self) -> Position:
        """The position now."""
        return self._positions[-1]

    @property
    def positions(self) -> tuple[Position, ...]:
        """The start, and the position after each move."""
        return tuple(self._positions)

    @property
    def moves(self) -> tuple[Move, ...]:
        """The moves so far, each jump with the ball's point."""
        return tuple(self._moves)

    @property
    def winner(self) -> Side | None:
        """The side that has won, or None."""
        return self.position.winner

    def __eq__(self, other: object) -> bool:
        return self._state() == other._state() if isinstance(other, Game) else NotImplemented

    def __repr__(self) -> str:
        state = f"{self.winner} has won" if self.winner else f"{self.position.turn} to move"
        count = len(self._moves)
        return f"<Game on {self.position.rules}: {count} move{'s' * (count != 1)}, {state}>"

    def _state(self) -> dict[str, Any]:
        moves = [str(move) for move in self._moves]
        return {"start": self._positions[0].text, "moves": moves, "tags": dict(self.tags)}

    def _restore(self, state: dict[str, Any]) -> None:
        Game.__init__(self, state["start"])
        self.tags = state["tags"]
        for move in state["moves"]:
            self.play(move)
