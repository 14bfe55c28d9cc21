"""Pictures of positions, moves, policies and games."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phutball._files import require_svg_name, write_atomically
from phutball._game import Game
from phutball._native import Move, Position, as_position
from phutball._pickles import Versioned
from phutball._text import printable
from phutball.display._scene import Scene
from phutball.display._shapes import KINDS
from phutball.display._svg import to_svg


class Picture(Versioned):
    """A drawing of the board. It shows itself in a notebook."""

    __module__ = "phutball.display"

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    @property
    def svg(self) -> str:
        """The picture as an SVG document."""
        return to_svg(self._scene)

    def to_array(self) -> NDArray[np.uint8]:
        """The picture as RGB pixels, `(height, width, 3)`."""
        from phutball.display._raster import to_array

        return to_array(self._scene)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture to an `.svg` file."""
        require_svg_name(Path(path))
        write_atomically(Path(path), self.svg.encode())

    def _repr_svg_(self) -> str:
        return self.svg

    def __str__(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture of {self._scene.position.text}>"

    def _state(self) -> dict[str, Any]:
        shapes = [(type(shape).__name__, *shape) for shape in self._scene.shapes]
        return {**vars(self._scene), "shapes": shapes}

    def _restore(self, state: dict[str, Any]) -> None:
        self._scene = Scene(state["position"])
        shapes = [KINDS[kind](*fields) for kind, *fields in state["shapes"]]
        vars(self._scene).update(state, shapes=shapes)

    def __setstate__(self, saved: Any) -> None:
        if isinstance(saved, dict):  # 0.1.0 stored the scene itself, with no version.
            vars(self).update(saved)
        else:
            super().__setstate__(saved)


def board(
    position: Position | str, *, move: Move | str | None = None, heat: ArrayLike | None = None
) -> Picture:
    """A picture of a position.

    Args:
        move: A move from `position`. The picture then shows the board after it, with its path
            and the men it removed.
        heat: A weight for each action of `position`, in the mover's frame, such as a policy.
            Placements show as squares and hops as arrows, the largest weight at full size.
    """
    before = after = as_position(position)
    points: Sequence[str] = ()
    if move is not None:
        move, after = before._resolve(move)
        points = move.points
    return Picture(draw(before, after, points, heat=heat))


def of_game(game: Game, turn: int | None = None) -> Picture:
    """A game after so many turns, by default all, with the last move and the players' names."""
    turn = len(game._moves) if turn is None else turn
    points = game._moves[turn - 1].points if turn else ()
    before, after = game._positions[max(turn - 1, 0)], game._positions[turn]
    return Picture(draw(before, after, points, caption=caption(game)))


def caption(game: Game) -> str:
    """The players' names, as far as the tags give them."""
    names = (f"{side}: {game.tags[side]}" for side in ("Red", "Blue") if side in game.tags)
    return printable(", ".join(names))


def draw(
    before: Position,
    after: Position,
    points: Sequence[str],
    *,
    heat: ArrayLike | None = None,
    caption: str = "",
) -> Scene:
    """`after`, with the placement or the path, `points`, that led there from `before`."""
    scene = Scene(after, caption)
    placements, hops, stop = _split(before, heat) if heat is not None else ({}, {}, 0.0)
    scene.heat(placements)
    left = set(after.men)
    scene.trail(points if len(points) > 1 else (), (man for man in before.men if man not in left))
    scene.pieces(points[0] if len(points) == 1 else None)
    scene.hop_heat(before.ball, hops, stop)
    return scene


def _split(
    position: Position, heat: ArrayLike
) -> tuple[dict[str, float], dict[tuple[int, int], float], float]:
    """The weights of placements, hops and stop, on the board as it lies and scaled up to 1."""
    weights, count = np.asarray(heat), position.rules.num_actions
    if weights.dtype.kind not in "fiub":
        raise TypeError(f"heat must be numbers, not {weights.dtype}")
    if weights.shape != (count,):
        raise ValueError(
            f"heat must have shape ({count},), one for each action, not {weights.shape}"
        )
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(
            "heat must be finite and not negative; pass logits through a softmax first"
        )
    scaled = (weights.astype(float) / (weights.max() or 1)).tolist()
    shown = [
        (position._decode(action), weight) for action, weight in enumerate(scaled) if weight > 0.003
    ]
    return (
        {target: weight for target, weight in shown if isinstance(target, str)},
        {target: weight for target, weight in shown if isinstance(target, tuple)},
        sum(weight for target, weight in shown if target is None),
    )
