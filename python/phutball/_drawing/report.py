"""A review as text, as HTML and as SVG."""

import textwrap

from phutball._drawing import curve as curves
from phutball._drawing.scene import COLOURS, INK, WOOD
from phutball._drawing.shapes import Box, Label, Shape
from phutball._drawing.svg import document
from phutball._support import tables
from phutball._support.text import printable
from phutball.display.picture import caption
from phutball.reviews import Review, own_comments, percent

_HEAD = ["turn", "side", "move", "best", "value", "loss", "Red's chances", "note"]
_WORDS = (1, 2, 3, 7)
_WIDTH, _CURVE_HEIGHT, _LINE, _LETTERS = 720, 170, 18, 96


def to_text(report: Review) -> str:
    table = tables.as_text(_cells(report), words=_WORDS)
    # The curve and the summary come last, where a terminal leaves them in view.
    ending = "\n".join(_heading(report))
    return f"{table}\n\n{curves.TITLE}\n{curves.to_text(report)}\n\n{ending}"


def to_html(report: Review) -> str:
    curve = document(_WIDTH, _CURVE_HEIGHT + 24, curves.TITLE, _chart(report, _CURVE_HEIGHT + 24))
    curve = curve.replace("<svg ", '<svg style="max-width:100%;height:auto" ', 1)
    blunders = {row.turn - 1 for row in report.blunders}
    table = tables.as_html(_cells(report), words=_WORDS, bold=blunders)
    box = '<div style="max-height:300px;max-width:max-content;overflow:auto">'
    return f"<div>{''.join(map(tables.paragraph, _heading(report)))}{curve}{box}{table}</div></div>"


def to_svg(report: Review) -> str:
    words: list[Shape] = []
    y, comments = _CURVE_HEIGHT + 40, own_comments(report._game)

    def add(x: int, text: str) -> None:
        nonlocal y
        for line in textwrap.wrap(printable(text), _LETTERS - x // 7):
            words.append(Label((x, y), line, INK, 12, "start"))
            y += _LINE

    for line in _heading(report):
        add(14, line)
    y += 8
    for row in report.blunders:
        words.append(Label((42, y), str(row.turn), INK, 12, "end"))
        words.append(Label((54, y), row.side, COLOURS[row.side], 12, "start"))
        add(92, f"{row.move}: {report._advice(row.turn)}")
        add(92, comments.get(row.turn, "").replace("\n", " "))
    return document(_WIDTH, y, curves.TITLE, [*_chart(report, y), *words])


def _chart(report: Review, height: int) -> list[Shape]:
    title = Label((_WIDTH / 2, 16), f"{curves.TITLE}. Each dot is a blunder by its side.", INK, 12)
    curve = curves.Curve(report, _WIDTH, _CURVE_HEIGHT, 20)
    return [Box((0, 0), (_WIDTH, height), WOOD, 8), title, *curve.shapes()]


def _heading(report: Review) -> list[str]:
    return [*filter(None, [caption(report._game)]), report._summary()]


def _cells(report: Review) -> tables.Cells:
    comments = own_comments(report._game)

    def note(turn: int, own: str) -> str:
        comment = comments.get(turn, "").replace("\n", " ")
        return f"{own} {{{comment}}}".lstrip() if comment else own

    return [_HEAD] + [
        [
            str(row.turn),
            row.side,
            f"{row.move}{' ??' * row.blunder}",
            str(row.best) * (row.best != row.move),
            f"{row.value:+.2f}",
            f"{row.loss:.2f}" * (row.loss >= 0.005),
            percent(row.red_chances, row.proved_after),
            note(row.turn, row.note),
        ]
        for row in report
    ]
