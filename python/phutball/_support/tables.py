"""Rows of cells as text and as HTML. The first row is the head.

The columns of `words` stand to the left, and the others, which hold figures, to the right.
"""

import html
from collections.abc import Container

from phutball._support.text import printable

Cells = list[list[str]]

# These classes keep Jupyter from reading a name with dollar signs as mathematics.
_PLAIN = 'class="tex2jax_ignore mathjax_ignore"'


def as_text(cells: Cells, *, words: Container[int] = (0,)) -> str:
    # At the top, this would add a tenth to the time that the package takes to load.
    from wcwidth import wcswidth

    def aligned(index: int, column: tuple[str, ...]) -> list[str]:
        if index not in words:
            width = max(map(len, column))
            return [figure.rjust(width) for figure in column]
        texts = [printable(text) for text in column]
        width = max(map(wcswidth, texts))
        return [text + " " * (width - wcswidth(text)) for text in texts]

    columns = [aligned(*numbered) for numbered in enumerate(zip(*cells, strict=True))]
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def as_html(cells: Cells, *, words: Container[int] = (0,), bold: Container[int] = ()) -> str:
    """`bold` has indices of the rows below the head."""

    def cell(tag: str, index: int, text: str) -> str:
        if index not in words:
            return f"<{tag}>{html.escape(text)}</{tag}>"
        return f'<{tag} {_PLAIN} style="text-align:left">{html.escape(printable(text))}</{tag}>'

    def line(tag: str, row: list[str], *, is_bold: bool = False) -> str:
        opening = '<tr style="font-weight:bold">' if is_bold else "<tr>"
        return f"{opening}{''.join(cell(tag, *numbered) for numbered in enumerate(row))}</tr>"

    head, *body = cells
    rows = "".join(line("td", row, is_bold=index in bold) for index, row in enumerate(body))
    return f"<table><thead>{line('th', head)}</thead><tbody>{rows}</tbody></table>"


def paragraph(text: str) -> str:
    return f"<p {_PLAIN}>{html.escape(printable(text))}</p>"
