"""Rows of cells as text and as HTML. The first row is the head.

The columns of `words` stand to the left, and the others, which hold figures, to the right.
"""

import html
from collections.abc import Collection, Container

from phutball._support.text import printable

Cells = list[list[str]]
Facts = Collection[tuple[str, str]]
"""Labels and their texts."""

# These classes keep Jupyter from reading a name with dollar signs as mathematics.
_PLAIN = 'class="tex2jax_ignore mathjax_ignore"'
_WRAPPED = "min-width:14em;max-width:28em;white-space:normal;overflow-wrap:anywhere"
# Rows pass beneath it, so it needs colours of its own, which suit any theme.
_STUCK = "position:sticky;top:0;background:#ecd9ab;color:#3a3020"
_ROWS_IN_VIEW = 12


def aligned(rows: Facts) -> str:
    return "\n".join(f"{label:<10} {text}" for label, text in rows)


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
    """`bold` has indices of the rows below the head. A long table scrolls under its head."""

    def cell(tag: str, index: int, text: str) -> str:
        if index not in words:
            return f"<{tag}>{html.escape(text)}</{tag}>"
        style = "text-align:left" + f";{_WRAPPED}" * (len(text) > 30)
        return f'<{tag} {_PLAIN} style="{style}">{html.escape(printable(text))}</{tag}>'

    def joined(tag: str, row: list[str], style: str) -> str:
        opening = f'<tr style="{style}">' if style else "<tr>"
        return f"{opening}{''.join(cell(tag, *numbered) for numbered in enumerate(row))}</tr>"

    head, *body = cells
    rows = "".join(
        joined("td", row, "font-weight:bold" * (n in bold)) for n, row in enumerate(body)
    )
    top = joined("th", head, _STUCK * (len(body) > _ROWS_IN_VIEW))
    table = f'<table style="margin:0"><thead>{top}</thead><tbody>{rows}</tbody></table>'
    height = "max-height:330px;" * (len(body) > _ROWS_IN_VIEW)
    return f'<div style="{height}max-width:max-content;overflow:auto;margin:6px 0">{table}</div>'


def paragraph(text: str) -> str:
    return f'<p {_PLAIN} style="overflow-wrap:anywhere">{html.escape(printable(text))}</p>'


def line(text: str) -> str:
    """A paragraph with no margins."""
    return f"<div {_PLAIN}>{html.escape(printable(text))}</div>"
