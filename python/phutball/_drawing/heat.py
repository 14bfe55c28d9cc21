"""Numbers for actions, drawn on the board with a scale."""

import math
from collections.abc import Iterable, Mapping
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
    add_scale(scene, [(Mark.of(number / (largest or 1)), _text(number)) for number in shown])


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
    """Placements as squares, hops as arrows, and stop as a square on the ball."""
    taken, (row, col) = {*scene.position.men, scene.position.ball}, locate(position.ball)
    for action, mark in sorted(marks.items()):  # Hops come last, and so lie on top.
        target = _native.target(position, action) or position.ball
        if isinstance(target, tuple):
            start, end = (
                scene.at(row + far * target[0], col + far * target[1]) for far in (0.4, 1.8)
            )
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


def add_scale(scene: Scene, samples: Iterable[tuple[Mark, str]], title: str = "") -> None:
    """A row of marks below the board, each over what it stands for."""
    if title:
        scene.shapes.append(Label((scene.width / 2, scene.grow(22) + 8), title, INK, 12))
    samples, y = list(samples), scene.grow(48) + 10
    apart = min(60, (scene.width - 12) / len(samples))
    for place, (mark, text) in enumerate(samples):
        x = scene.width / 2 + apart * (place - (len(samples) - 1) / 2)
        scene.shapes += [mark.shape((x, y)), Label((x, y + 23), text, INK, 11)]
