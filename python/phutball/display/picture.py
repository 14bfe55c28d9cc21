"""Pictures of positions, moves, policies and games."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phutball import _native
from phutball._drawing.boards import draw
from phutball._drawing.heat import add_heat
from phutball._drawing.page import image
from phutball._drawing.scene import Scene
from phutball._drawing.shapes import KINDS
from phutball._drawing.svg import to_svg
from phutball._native import Move, Position, as_position
from phutball._support.encoding import Frame
from phutball._support.files import expanded, require_svg_name, write_atomically
from phutball._support.pickles import Versioned
from phutball._support.text import shortened


class Picture(Versioned):
    """A drawing of the board, which shows itself in a notebook. `board` and `analysis` make one."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    @property
    def svg(self) -> str:
        """The picture as an SVG document."""
        return to_svg(self._scene)

    def to_array(self) -> NDArray[np.uint8]:
        """The picture as RGB pixels, `uint8 (height, width, 3)`."""
        from phutball._drawing.raster import to_array

        return to_array(self._scene)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture to the `.svg` file at `path`."""
        require_svg_name(target := expanded(path))
        write_atomically(target, self.svg.encode())

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        return image(self.svg)

    def __str__(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture of {shortened(self._scene.position.text, 60)}>"

    def _state(self) -> dict[str, Any]:
        shapes = [(type(shape).__name__, *shape) for shape in self._scene.shapes]
        return {**vars(self._scene), "shapes": shapes}

    def _restore(self, state: dict[str, Any]) -> None:
        self._scene = Scene(state["position"])
        shapes = [KINDS[kind](*fields) for kind, *fields in state["shapes"]]
        vars(self._scene).update(state, shapes=shapes)


def board(
    position: Position | str,
    *,
    move: Move | str | None = None,
    heat: ArrayLike | None = None,
    frame: Frame = "mover",
) -> Picture:
    """A picture of `position`.

    Args:
        move: A move from there. The picture then shows the board after it. A jump's path is drawn
            as arrows and the removed men as shadows, and a placed man has a ring.
        heat: A number for each action, such as a policy, or a `(rows, cols)` array with one for
            each point. Both are in the mover's frame, so when Blue is to move, pass `array[::-1]`
            for one that is laid out like `Position.board`. Placements show as squares and hops as
            arrows, which grow and darken by the scale below the board. Negative numbers are green
            diamonds, and NaN and -inf are left blank.
        frame: "ball" if `heat` is in the ball's frame. It is then rolled back onto the board.
    """
    before = after = as_position(position)
    points: Sequence[str] = ()
    if move is not None:
        move, after = _native.resolve(before, move)
        points = move.points
    scene = draw(before, after, points)
    order = _native.actions_in(before, frame)
    if heat is not None:
        add_heat(scene, before, heat, order)
    return Picture(scene)
