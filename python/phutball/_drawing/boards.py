"""The scenes of a move and of a game."""

from collections.abc import Sequence
from typing import Protocol

from phutball._drawing.scene import Scene
from phutball._native import Move, Position
from phutball._support.text import printable
from phutball.side import Side


class History(Protocol):
    """What is drawn of a `Game`."""

    tags: dict[str, str]

    @property
    def positions(self) -> Sequence[Position]: ...
    @property
    def moves(self) -> Sequence[Move]: ...
    @property
    def resigned(self) -> Side | None: ...


def draw_game(game: History) -> Scene:
    """A game as it stands, with the last move and the players' names."""
    return draw_turn(game, len(game.moves), names(game))


def draw_turn(game: History, turn: int, caption: Sequence[str] | None) -> Scene:
    """A game after so many turns, with the last of them."""
    points = game.moves[turn - 1].points if turn else ()
    before, after = game.positions[max(turn - 1, 0)], game.positions[turn]
    return draw(before, after, points, caption, game.resigned if turn == len(game.moves) else None)


def names(game: History) -> list[str]:
    """Those of the players, as far as the tags give them."""
    sides = (side for side in ("Red", "Blue") if side in game.tags)
    return [printable(f"{side}: {game.tags[side]}") for side in sides]


def draw(
    before: Position,
    after: Position,
    points: Sequence[str],
    caption: Sequence[str] | None = (),
    resigned: Side | None = None,
) -> Scene:
    """`after`, with the placement or the path, `points`, that led there from `before`."""
    scene, left = Scene(after, caption, resigned), set(after.men)
    scene.trail(points if len(points) > 1 else (), (man for man in before.men if man not in left))
    scene.pieces(points[0] if len(points) == 1 else None)
    return scene
