"""Rows of cells as text and as HTML. The first row is the head, and the first column has names."""

import html

from wcwidth import wcswidth

from phutball._text import printable

Cells = list[list[str]]

# These classes keep Jupyter from reading a name with dollar signs as mathematics.
_PLAIN = 'class="tex2jax_ignore mathjax_ignore"'


def as_text(cells: Cells) -> str:
    names = [printable(name) for name, *_ in cells]
    longest = max(map(wcswidth, names))
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)][1:]
    return "\n".join(
        "  ".join([name + " " * (longest - wcswidth(name)), *map(str.rjust, row[1:], widths)])
        for name, row in zip(names, cells, strict=True)
    )


def as_html(cells: Cells) -> str:
    def line(tag: str, name: str, *figures: str) -> str:
        first = f'<{tag} {_PLAIN} style="text-align:left">{html.escape(printable(name))}</{tag}>'
        return f"<tr>{first}{''.join(f'<{tag}>{figure}</{tag}>' for figure in figures)}</tr>"

    head, *body = cells
    rows = "".join(line("td", *row) for row in body)
    return f"<table><thead>{line('th', *head)}</thead><tbody>{rows}</tbody></table>"


def paragraph(text: str) -> str:
    return f"<p {_PLAIN}>{html.escape(printable(text))}</p>"
