"""A game as a history of moves."""

import contextlib
import os
import re
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self, TypeVar

from phutball import _native
from phutball._drawing.boards import draw_game
from phutball._drawing.page import image
from phutball._drawing.svg import to_svg
from phutball._native import IllegalMoveError, Move, NotationError, Position, as_position
from phutball._support.files import expanded, is_like_path, write_atomically
from phutball._support.pickles import Versioned
from phutball._support.reading import read_text
from phutball._support.text import counted
from phutball.side import Side, other

_Item = TypeVar("_Item")


class Game(Versioned):
    """A start, the moves played from it, any resignation, tags such as names, and comments.

    `str` gives its record. Games that differ only in their comments are equal.

    >>> game = Game()
    >>> game.play("h11")
    >>> game.play("*h12")
    >>> game.moves
    (Move('h11'), Move('h10-h12'))

    Args:
        start: The first position. By default, the empty board of 19x15.

    Attributes:
        tags: A dict of strings for anything else, such as the players' names under "Red" and
            "Blue".
        comments: A dict from a turn, counted from 1 over both sides, to the words that follow its
            move. Turn 0 comes before the first move.
    """

    def __init__(self, start: Position | str | None = None) -> None:
        self._positions = [as_position(start)]
        self._moves: list[Move] = []
        self._resigned: Side | None = None
        self._copies: dict[str, Any] = {}  # So that a loop over `positions[i]` copies them once.
        self.tags: dict[str, str] = {}
        self.comments: dict[int, str] = {}
        self._watchers: list[weakref.WeakMethod[Callable[[], None]]] = []

    def play(self, move: Move | str) -> None:
        """Play `move`, which is a whole turn. A refused move changes nothing."""
        require_not_resigned(self)
        full, after = _native.resolve(self.position, move)
        self._moves.append(full)
        self._positions.append(after)
        self._copies.clear()
        self._on_change()

    def resign(self, side: Side | str | None = None) -> None:
        """End the game with a loss for `side`, which by default is the side to move."""
        loser = self.position.turn if side is None else Position(turn=side).turn
        require_not_resigned(self)
        if self.winner:
            raise IllegalMoveError(f"the game is over: {status_of(self)}")
        self._resigned = loser
        self._on_change()

    def undo(self) -> Move | None:
        """Take back the last move, with its comment, and return it.

        After a resignation, take back only that, and return None.
        """
        if self._resigned:
            self._withdraw_resignation()
            return None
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
        """The side that has won, by a goal or by resignation, or None."""
        return other(self._resigned) if self._resigned else self.position.winner

    @property
    def resigned(self) -> Side | None:
        """The side that has resigned, or None."""
        return self._resigned

    @property
    def text(self) -> str:
        """Its record, with the rules, the start, `tags`, the result, the moves and `comments`."""
        tags, comments = list(self.tags.items()), list(self.comments.items())
        return _native.write_record(tags, self._positions[0], self._moves, comments, self._resigned)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read the `text` of a record as people type it. A bare list of moves is a record too."""
        return cls._of(_native.read_record(text))

    @classmethod
    def parse_all(cls, text: str) -> list[Self]:
        """Read any number of records from `text`, each as `parse` would."""
        return [cls._of(record) for record in _native.Records(text)]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write its record to `path` as UTF-8. The file is replaced whole or not at all."""
        write_atomically(expanded(path), self.text.encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read the record at `path`, in UTF-8, Windows-1252, or UTF-16 with a byte order mark."""
        with _blamed_on(path):
            return cls.parse(read_text(expanded(path)))

    @classmethod
    def load_all(cls, path: str | os.PathLike[str]) -> list[Self]:
        """Read the file of many records at `path`, in any encoding that `load` takes."""
        with _blamed_on(path):
            return cls.parse_all(read_text(expanded(path), many=True))

    @classmethod
    def _of(cls, record: _native.Record) -> Self:
        game = cls()
        game._positions, game._moves = list(record.positions), list(record.moves)
        game.tags, game.comments = record.tags, record.comments
        game._resigned = record.resigned
        return game

    def _on_change(self) -> None:
        for watcher in self._watchers:
            if method := watcher():
                method()

    def _withdraw_resignation(self) -> None:
        """A record may have said it in a comment, which would now be untrue."""
        self._resigned, turn = None, len(self._moves)
        lines = self.comments.pop(turn, "").split("\n")
        if rest := "\n".join(line for line in lines if not _native.resigned_in(line)):
            self.comments[turn] = rest
        self._on_change()

    def _copy(self, name: str, items: list[_Item]) -> tuple[_Item, ...]:
        if name not in self._copies:
            self._copies[name] = tuple(items)
        copy: tuple[_Item, ...] = self._copies[name]
        return copy

    def _repr_svg_(self) -> str:
        return to_svg(draw_game(self))

    def _repr_html_(self) -> str:
        return image(self._repr_svg_())

    def __str__(self) -> str:
        return self.text

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        ours, theirs = (
            (game._positions[0], game._moves, game._resigned, game.tags) for game in (self, other)
        )
        return ours == theirs

    def __repr__(self) -> str:
        moves = counted(len(self._moves), "move")
        return f"<Game on {self.position.rules}: {moves}, {status_of(self)}>"

    def _state(self) -> dict[str, Any]:
        moves = [str(move) for move in self._moves]
        words = {"tags": dict(self.tags), "comments": dict(self.comments)}
        resigned = self._resigned and str(self._resigned)
        return {"start": self._positions[0].text, "moves": moves, "resigned": resigned, **words}

    def _restore(self, state: dict[str, Any]) -> None:
        Game.__init__(self, state["start"])
        self.tags, self.comments = state["tags"], state["comments"]
        for move in state["moves"]:
            self.play(move)
        if state["resigned"]:
            self.resign(state["resigned"])


def parse_game(text: str, rules: str | None) -> Game:
    """As `Game.parse`, with the rules for a record that names none."""
    return Game._of(_native.read_record(text, rules))


def game_of(start: Position, moves: Iterable[Move]) -> Game:
    game = Game(start)
    for move in moves:
        game.play(move)
    return game


def status_of(game: Game) -> str:
    """Whose turn it is, or who has won and how."""
    return _native.status(game.position, game.resigned)


def watch(game: Game, method: Callable[[], None]) -> None:
    """Call a board's method after each change to a game, for as long as the board is there."""
    others = (old for old in game._watchers if old() not in (None, method))
    game._watchers = [*others, weakref.WeakMethod(method)]


def require_not_resigned(game: Game) -> None:
    if game.resigned:
        raise IllegalMoveError(f"{game.resigned} has resigned; undo takes that back")


def as_game(game: Game | str | os.PathLike[str]) -> Game:
    """A game, or the one in a file or in the text of a record."""
    if isinstance(game, Game):
        return game
    if not isinstance(game, str | os.PathLike):
        raise TypeError(f"game must be a Game, its text or its path, not {type(game).__name__}")
    # Unlike Path.is_file, this is false for text too long to be a file's name.
    if not isinstance(game, str) or os.path.isfile(os.path.expanduser(game)):  # noqa: PTH111, PTH113
        return Game.load(game)
    try:
        return Game.parse(game)
    except (NotationError, IllegalMoveError) as error:
        if is_like_path(game) and not re.search(r"[\n\[{]", game):
            why = f"there is no file {game[:200]}, nor is that a record ({error})"
            raise NotationError(why) from None
        raise


@contextlib.contextmanager
def _blamed_on(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise type(error)(f"{path}: {error}") from None
