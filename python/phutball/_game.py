"""A game as a history of moves."""

import contextlib
import os
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

from phutball._decoding import read_text
from phutball._files import is_like_path, write_atomically
from phutball._native import (
    IllegalMoveError,
    Move,
    NotationError,
    Position,
    Record,
    Records,
    as_position,
    read_record,
    write_record,
)
from phutball._pickles import Versioned
from phutball._side import Side

_Item = TypeVar("_Item")


class Game(Versioned):
    """A start, the moves played from it, tags such as the players' names, and comments.

    `comments` maps a turn, counted from 1, to the words that follow its move; 0 comes before the
    first. Games that differ only in their comments are equal.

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
        self._copies: dict[str, Any] = {}  # So that a loop over `positions[i]` copies them once.
        self.tags: dict[str, str] = {}
        self.comments: dict[int, str] = {}
        self._watchers: list[weakref.WeakMethod[Callable[[], None]]] = []

    def play(self, move: Move | str) -> None:
        """Play a whole turn. A refused move changes nothing."""
        full, after = self.position._resolve(move)
        self._moves.append(full)
        self._positions.append(after)
        self._copies.clear()
        self._on_change()

    def undo(self) -> Move:
        """Take back the last move, with its comment, and return it."""
        if not self._moves:
            raise IllegalMoveError("there is no move to undo")
        self.comments.pop(len(self._moves), None)
        self._positions.pop()
        move = self._moves.pop()
        self._copies.clear()
        self._on_change()
        return move

    @property
    def position(self) -> Position:
        """The position now."""
        return self._positions[-1]

    @property
    def positions(self) -> tuple[Position, ...]:
        """The start, and the position after each move."""
        return self._copy("positions", self._positions)

    @property
    def moves(self) -> tuple[Move, ...]:
        """The moves so far, each jump with the ball's point."""
        return self._copy("moves", self._moves)

    @property
    def winner(self) -> Side | None:
        """The side that has won, or None."""
        return self.position.winner

    @property
    def text(self) -> str:
        """Its record: the rules, the start, `tags` and the result, then moves and `comments`."""
        tags, comments = list(self.tags.items()), list(self.comments.items())
        return write_record(tags, self._positions[0], self._moves, comments)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a record as people type it. A bare list of moves is a record too."""
        return cls._read(text, None)

    @classmethod
    def parse_all(cls, text: str) -> list[Self]:
        """Read any number of records, each as `parse` would."""
        return [cls._of(record) for record in Records(text)]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write its record as UTF-8. The file is replaced whole or not at all."""
        write_atomically(Path(path), self.text.encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a record from a file in UTF-8, UTF-16 or Windows-1252."""
        with _blamed_on(path):
            return cls.parse(read_text(Path(path)))

    @classmethod
    def load_all(cls, path: str | os.PathLike[str]) -> list[Self]:
        """Read a file of many records, in any encoding that `load` takes."""
        with _blamed_on(path):
            return cls.parse_all(read_text(Path(path), many=True))

    @classmethod
    def _read(cls, text: str, rules: str | None) -> Self:
        return cls._of(read_record(text, rules))

    @classmethod
    def _of(cls, record: Record) -> Self:
        game = cls()
        game._positions, game._moves = list(record.positions), list(record.moves)
        game.tags, game.comments = record.tags, record.comments
        return game

    def _watch(self, method: Callable[[], None]) -> None:
        """Call a board's method after each move and undo, for as long as the board is there."""
        self._watchers = [*filter(lambda old: old(), self._watchers), weakref.WeakMethod(method)]

    def _on_change(self) -> None:
        for watcher in self._watchers:
            if method := watcher():
                method()

    def _add_comment(self, turn: int, line: str) -> None:
        self.comments[turn] = f"{old}\n{line}" if (old := self.comments.get(turn)) else line

    @property
    def _loser(self) -> Side | None:
        """The side that has lost, or that a comment on the last move says has resigned."""
        if self.winner:
            return Side.BLUE if self.winner == Side.RED else Side.RED
        lines = self.comments.get(len(self._moves), "").split("\n")
        return next((side for side in Side if resignation(side) in lines), None)

    def _copy(self, name: str, items: list[_Item]) -> tuple[_Item, ...]:
        if name not in self._copies:
            self._copies[name] = tuple(items)
        copy: tuple[_Item, ...] = self._copies[name]
        return copy

    def _repr_svg_(self) -> str:
        from phutball.display._picture import of_game

        return of_game(self).svg

    def __str__(self) -> str:
        return self.text

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        ours, theirs = ((game._positions[0], game._moves, game.tags) for game in (self, other))
        return ours == theirs

    def __repr__(self) -> str:
        state = f"{self.winner} has won" if self.winner else f"{self.position.turn} to move"
        count = len(self._moves)
        return f"<Game on {self.position.rules}: {count} move{'s' * (count != 1)}, {state}>"

    def _state(self) -> dict[str, Any]:
        moves = [str(move) for move in self._moves]
        words = {"tags": dict(self.tags), "comments": dict(self.comments)}
        return {"start": self._positions[0].text, "moves": moves, **words}

    def _restore(self, state: dict[str, Any]) -> None:
        Game.__init__(self, state["start"])
        self.tags, self.comments = state["tags"], state.get("comments", {})
        for move in state["moves"]:
            self.play(move)


def resignation(side: Side) -> str:
    """The line of a comment that records one. A record's result can only be a goal."""
    return f"{side.title()} resigns."


def as_game(game: Game | str | os.PathLike[str]) -> Game:
    """A game, or the one in a file or in the text of a record."""
    if isinstance(game, Game):
        return game
    if not isinstance(game, str | os.PathLike):
        raise TypeError(f"game must be a Game, its text or its path, not {type(game).__name__}")
    # Unlike Path.is_file, this is false for text too long to be a file's name.
    if not isinstance(game, str) or os.path.isfile(game):  # noqa: PTH113
        return Game.load(game)
    try:
        return Game.parse(game)
    except NotationError:
        if " " not in game and "\n" not in game and is_like_path(game):
            raise NotationError(f"there is no file {game}, nor is that a record") from None
        raise


@contextlib.contextmanager
def _blamed_on(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise type(error)(f"{path}: {error}") from None
