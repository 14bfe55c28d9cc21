"""A line of play as a row of small boards."""

from collections.abc import Iterable
from html import escape

from phutball._drawing.boards import draw
from phutball._drawing.svg import to_svg
from phutball._native import Move, Position

_BOARD_WIDTH = 170


def to_html(heading: str, start: Position, moves: Iterable[Move]) -> str:
    """The board after each move, in as many rows as the page needs."""
    figures, position = [], start
    for number, move in enumerate(moves, 1):
        size = '<svg style="width:100%;height:auto" '
        after = position.play(move)
        picture = to_svg(draw(position, after, move.points)).replace("<svg ", size, 1)
        figures.append(
            f'<figure style="margin:0;width:{_BOARD_WIDTH}px;text-align:center">{picture}'
            f"<figcaption>{number}. {position.turn} {move}</figcaption></figure>"
        )
        position = after
    row = f'<div style="display:flex;flex-wrap:wrap;gap:12px">{"".join(figures)}</div>'
    return f"<div><p>{escape(heading)}</p>{row}</div>"
