"""Numbers for actions, drawn on the board with a scale."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phutball import _native
from phutball._drawing.scene import BALL, INK, STEP, Scene, blend
from phutball._drawing.shapes import Box, Disc, Label, Polygon, Shape, Spot
from phutball._native import Position, locate

_POSITIVE, _NEGATIVE = ("#d99ad0", "#5b0f8a"), ("#8cc5b4", "#00524a")
_FAINTEST = 0.003


class Mark(NamedTuple):
    weight: float
    """From -1 to 1. Its size gives the mark's area, and a negative one is a diamond."""
    colour: str

    @classmethod
    def of(cls, weight: float) -> Self:
        return cls(weight, blend(*(_NEGATIVE if weight < 0 else _POSITIVE), abs(weight)))

    def shape(self, centre: Spot, full_side: float = STEP - 3) -> Shape:
        (x, y), side = centre, full_side * math.sqrt(abs(self.weight))
        if self.weight >= 0:
            return Box((x - side / 2, y - side / 2), (side, side), self.colour, min(3, side / 4))
        far = 0.6 * side
        return Polygon(((x - far, y), (x, y - far), (x + far, y), (x, y + far)), self.colour)


def add_heat(scene: Scene, position: Position, heat: ArrayLike, order: list[int]) -> None:
    """Draw a user's numbers, the largest at full size. `order` has each action's place in them."""
    given = np.asarray(heat)
    numbers = _checked(position, given)
    numbers = numbers[order[: len(numbers)]]
    largest = float(np.abs(numbers).max())
    weights = enumerate((numbers / (largest or 1)).tolist())
    add_marks(scene, position, {a: Mark.of(w) for a, w in weights if abs(w) > _FAINTEST})
    shown = scale_numbers(largest, is_whole=given.dtype.kind != "f", is_signed=numbers.min() < 0)
    Legend(scene).scale([(Mark.of(number / (largest or 1)), _text(number)) for number in shown])


def scale_numbers(largest: float, *, is_whole: bool, is_signed: bool = False) -> list[float]:
    """The few that a scale shows, in order."""
    shares = [-1, -0.25, 0.25, 1] if is_signed else [0.1, 0.25, 0.5, 1]
    samples = {round(share * largest) if is_whole else share * largest for share in shares}
    return sorted(samples - {0}) or [0]


def _text(number: float) -> str:
    return f"{number:.0f}" if 100 <= abs(number) < 1e6 else f"{number:.2g}"


def _checked(position: Position, heat: NDArray[np.generic]) -> NDArray[np.float64]:
    """One for each of the first actions, with 0 for those that are to be left blank."""
    rules = position.rules
    if heat.dtype.kind not in "fiub":
        raise TypeError(f"heat must be numbers, not {heat.dtype}")
    if heat.shape not in ((rules.num_actions,), (rules.rows, rules.cols)):
        raise ValueError(
            f"heat must have shape ({rules.num_actions},), one for each action, or "
            f"({rules.rows}, {rules.cols}), one for each point, and not {heat.shape}"
        )
    numbers = heat.astype(np.float64).ravel()
    if np.isposinf(numbers).any() or not np.isfinite(numbers).any():
        raise ValueError("heat must be finite, though some of it may be NaN or -inf")
    return np.where(np.isfinite(numbers), numbers, 0)


def add_marks(scene: Scene, position: Position, marks: Mapping[int, Mark]) -> None:
    """Placements as squares, hops as arrows to their landings, and stop as a square on the ball."""
    landings = {action: point for point, action in _native.landings(position).items()}
    taken, (row, col) = {*scene.position.men, scene.position.ball}, locate(position.ball)
    for action, mark in sorted(marks.items()):  # Hops come last, and so lie on top.
        target = _native.target(position, action) or position.ball
        if isinstance(target, tuple):
            start, end = (
                scene.at(row + far * target[0], col + far * target[1]) for far in (0.4, 1.8)
            )
            if action in landings:  # One that cannot be made shows only its direction.
                end = scene.spot(landings[action])
            scene.arrow(start, end, mark.colour, 1 + 5 * abs(mark.weight))
            if mark.weight < 0:
                scene.shapes.append(mark._replace(weight=-1).shape(start, 7))
        elif target in taken:
            centre = scene.spot(target)
            scene.shapes += [
                Disc(centre, 10 * math.sqrt(abs(mark.weight)), BALL),
                mark.shape(centre, 13),
            ]
        else:
            scene.shapes.append(mark.shape(scene.spot(target)))


class Legend:
    """Rows below the board, or with a `width`, in a column to its right."""

    def __init__(self, scene: Scene, width: int = 0) -> None:
        self._scene, self._width = scene, width or scene.width
        self._left, self._y = (scene.width + 6, 16) if width else (0, scene.height)
        scene.grow(0, width and width + 12)

    def title(self, text: str) -> None:
        self._scene.shapes.append(
            Label((self._left + self._width / 2, self._row(22) + 8), text, INK, 12)
        )

    def scale(self, samples: Sequence[tuple[Mark, str]]) -> None:
        """Marks, each over what it stands for."""
        y, apart = self._row(48) + 10, min(60, (self._width - 12) / len(samples))
        for place, (mark, text) in enumerate(samples):
            x = self._left + self._width / 2 + apart * (place - (len(samples) - 1) / 2)
            self._scene.shapes += [mark.shape((x, y)), Label((x, y + 23), text, INK, 11)]

    def entries(self, lines: Iterable[tuple[str, str]]) -> None:
        """A numbered list of moves and what they are worth."""
        for number, (move, worth) in enumerate(lines, 1):
            y, room = self._row(18) + 6, self._width // 7 - len(worth) - 5
            move = move if len(move) <= room else f"{move[: room - 7]}...{move[-4:]}"
            self._scene.shapes += [
                Label((self._left + 6, y), f"{number}. {move}", INK, 12, "start"),
                Label((self._left + self._width - 6, y), worth, INK, 12, "end"),
            ]
        self._row(14)

    def _row(self, height: int) -> int:
        self._y += height
        self._scene.grow(max(self._y - self._scene.height, 0))
        return self._y - height
