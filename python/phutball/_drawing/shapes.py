"""The few kinds of shape that a picture is made of. Sizes are in pixels, with y downward."""

from typing import NamedTuple, get_args

Spot = tuple[float, float]


class Box(NamedTuple):
    corner: Spot
    size: Spot
    fill: str
    rounding: float = 0


class Line(NamedTuple):
    spots: tuple[Spot, ...]
    colour: str
    width: float


class Disc(NamedTuple):
    centre: Spot
    radius: float
    fill: str | None
    outline: str | None = None
    width: float = 1.5


class Polygon(NamedTuple):
    spots: tuple[Spot, ...]
    fill: str


class Label(NamedTuple):
    centre: Spot
    text: str
    colour: str
    size: float
    anchor: str = "middle"
    """Which part of the text is at `centre`: its "start", "middle" or "end"."""


class Target(NamedTuple):
    """An invisible square that takes the clicks on a point."""

    centre: Spot
    side: float
    point: str
    is_offered: bool
    """Whether a click on it would do something."""


Shape = Box | Line | Disc | Polygon | Label | Target
KINDS = {kind.__name__: kind for kind in get_args(Shape)}
