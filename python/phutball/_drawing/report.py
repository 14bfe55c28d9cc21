"""A review as text, as HTML and as SVG."""

import textwrap
from collections.abc import Callable

from phutball._drawing import curve as curves
from phutball._drawing.page import image
from phutball._drawing.scene import COLOURS, INK, WOOD
from phutball._drawing.shapes import Box, Label, Shape
from phutball._drawing.svg import document
from phutball._support import tables
from phutball._support.text import printable

_WORDS = (1, 2, 3, 7)
_WIDTH, _CURVE_HEIGHT, _LINE, _LETTERS = 720, 170, 18, 96


def to_text(course: curves.Course, heading: list[str], cells: tables.Cells) -> str:
    table = tables.as_text(cells, words=_WORDS)
    # The curve and the summary come last, where a terminal leaves them in view.
    ending = "\n".join(heading)
    return f"{table}\n\n{curves.TITLE}\n{curves.to_text(course)}\n\n{ending}"


def to_html(course: curves.Course, heading: list[str], cells: tables.Cells) -> str:
    curve = document(_WIDTH, _CURVE_HEIGHT + 24, curves.TITLE, _chart(course, _CURVE_HEIGHT + 24))
    blunders = {turn - 1 for turn in course.blunders}
    table = tables.as_html(cells, words=_WORDS, bold=blunders)
    return f"<div>{''.join(map(tables.paragraph, heading))}{image(curve)}{table}</div>"


def to_svg(course: curves.Course, heading: list[str], remarks: Callable[[int], list[str]]) -> str:
    """`remarks` gives the paragraphs for the turn of a blunder."""
    words: list[Shape] = []
    y = _CURVE_HEIGHT + 40

    def add(x: int, text: str) -> None:
        nonlocal y
        for line in textwrap.wrap(printable(text), _LETTERS - x // 7):
            words.append(Label((x, y), line, INK, 12, "start"))
            y += _LINE

    for line in heading:
        add(14, line)
    y += 8
    for turn, side in course.blunders.items():
        words.append(Label((42, y), str(turn), INK, 12, "end"))
        words.append(Label((54, y), side, COLOURS[side], 12, "start"))
        for remark in remarks(turn):
            add(92, remark)
    return document(_WIDTH, y, curves.TITLE, [*_chart(course, y), *words])


def _chart(course: curves.Course, height: int) -> list[Shape]:
    title = Label((_WIDTH / 2, 16), f"{curves.TITLE}. Each dot is a blunder by its side.", INK, 12)
    curve = curves.Curve(course, _WIDTH, _CURVE_HEIGHT, 20)
    return [Box((0, 0), (_WIDTH, height), WOOD, 8), title, *curve.shapes()]
