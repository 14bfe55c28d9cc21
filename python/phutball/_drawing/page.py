"""Pictures as a notebook's HTML.

An untrusted notebook shows no SVG output, and strips the tags from SVG within HTML. It keeps an
image whose source is the same SVG, and so does an export.
"""

import base64
import html
from collections.abc import Iterable

from phutball._drawing.boards import draw
from phutball._drawing.svg import title_of, to_svg
from phutball._native import Position, Positions
from phutball._support import tables
from phutball._support.text import counted

FEW = 4
"""How many boards stand for a larger number."""
# An untrusted notebook drops a size that depends on the window, and keeps the one before it.
_FITTING = "max-width:100%;max-height:590px;max-height:78vh;margin:0"


def image(svg: str) -> str:
    """It shrinks to fit the window."""
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    alt = html.escape(title_of(svg))
    return f'<img src="{source}" alt="{alt}" style="{_FITTING}"/>'


def gallery(pictures: Iterable[tuple[str, Iterable[str]]]) -> str:
    """Small pictures side by side, each over its lines of text."""
    box = '<div style="display:inline-block;vertical-align:top;width:210px;margin:0 10px 10px 0">'
    figures = (
        f"{box}{image(svg)}{''.join(map(tables.line, lines))}</div>" for svg, lines in pictures
    )
    return f"<div>{''.join(figures)}</div>"


def beside(picture: str, words: str) -> str:
    """HTML to the right of a picture, or below it if there is no room."""
    box = '<div style="display:inline-block;vertical-align:top;max-width:{};margin:0 14px 0 0">'
    return f"<div>{box.format('100%')}{picture}</div>{box.format('20em')}{words}</div></div>"


def spread(count: int) -> list[int]:
    """A few indices, from the first to the last."""
    return sorted({step * (count - 1) // (FEW - 1) for step in range(FEW if count else 0)})


def of_position(position: Position) -> str:
    return image(to_svg(draw(position, position, ())))


def of_positions(many: Positions, noun: str = "position") -> str:
    def figure(index: int) -> tuple[str, list[str]]:
        scene = draw(many[index], many[index], (), None)
        return to_svg(scene), [f"[{index}] {scene.status}"]

    heading = tables.paragraph(f"{counted(len(many), noun)} on {many.rules}")
    return heading + gallery(map(figure, spread(len(many))))
