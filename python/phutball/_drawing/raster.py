"""A scene as pixels."""

import functools

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from phutball._drawing.scene import WOOD, Scene
from phutball._drawing.shapes import Box, Disc, Label, Line, Polygon, Spot

_ZOOM = 3  # Pillow does not smooth edges, so it draws large and the picture is then reduced.
_ANCHORS = {"start": "lm", "middle": "mm", "end": "rm"}
_font = functools.cache(ImageFont.load_default)


def to_array(scene: Scene) -> NDArray[np.uint8]:
    """`(height, width, 3)`. Both sides are even, as video encoders need."""
    image = Image.new("RGB", (scene.width * _ZOOM, scene.height * _ZOOM), WOOD)
    draw = ImageDraw.Draw(image)
    for shape in scene.shapes:
        match shape:
            case Box((x, y), (width, height), fill, rounding):
                corners = _zoomed((x, y), (x + width, y + height))
                draw.rounded_rectangle(corners, min(rounding, width / 3) * _ZOOM, fill)
            case Line(spots, colour, width):
                draw.line(_zoomed(*spots), colour, round(width * _ZOOM))
            case Disc((x, y), radius, inside, outline, width):
                reach = radius + (width / 2 if outline else 0)
                corners = _zoomed((x - reach, y - reach), (x + reach, y + reach))
                draw.ellipse(corners, inside, outline, round(width * _ZOOM))
            case Polygon(spots, fill):
                draw.polygon(_zoomed(*spots), fill)
            case Label(centre, text, colour, size, anchor):
                draw.text(_zoomed(centre)[0], text, colour, _font(size * _ZOOM), _ANCHORS[anchor])
    return np.array(image.reduce(_ZOOM))


def _zoomed(*spots: Spot) -> list[Spot]:
    return [(x * _ZOOM, y * _ZOOM) for x, y in spots]
