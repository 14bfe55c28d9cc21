"""A scene as SVG."""

from collections.abc import Iterable
from html import escape, unescape

from phutball._drawing.scene import Scene
from phutball._drawing.shapes import Box, Disc, Label, Line, Polygon, Shape, Spot, Target

_STYLE = 'font-family="system-ui, sans-serif" text-anchor="middle" stroke-linecap="round"'


def to_svg(scene: Scene) -> str:
    title = f"Phutball, ball on {scene.position.ball}. {scene.status}."
    return document(scene.width, scene.height, title, scene.shapes)


def document(width: int, height: int, title: str, shapes: Iterable[Shape]) -> str:
    """A whole document with no styles or ids, so that any number can share a page."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" aria-label="{escape(title)}" '
        f"{_STYLE}>{''.join(map(_element, shapes))}</svg>"
    )


def title_of(svg: str) -> str:
    """That of a `document`."""
    return unescape(svg.partition('aria-label="')[2].partition('"')[0])


def is_ours(head: bytes) -> bool:
    """Whether a file that begins so is a `document`, and no editor has saved it since."""
    return head.startswith(b"<svg xmlns=") and _STYLE.encode() in head


def _points(spots: tuple[Spot, ...]) -> str:
    return " ".join(f"{x:.5g},{y:.5g}" for x, y in spots)


def _element(shape: Shape) -> str:
    match shape:
        case Box((x, y), (width, height), fill, rounding):
            size = f'width="{width:.5g}" height="{height:.5g}" rx="{rounding}"'
            return f'<rect x="{x:.5g}" y="{y:.5g}" {size} fill="{fill}"/>'
        case Line(spots, colour, width):
            stroke = f'stroke="{colour}" stroke-width="{width:.3g}"'
            return f'<polyline points="{_points(spots)}" fill="none" {stroke}/>'
        case Disc((x, y), radius, inside, outline, width):
            stroke = f' stroke="{outline}" stroke-width="{width}"' if outline else ""
            return f'<circle cx="{x:g}" cy="{y:g}" r="{radius}" fill="{inside or "none"}"{stroke}/>'
        case Polygon(spots, fill):
            return f'<polygon points="{_points(spots)}" fill="{fill}"/>'
        case Label((x, y), text, colour, size, anchor):
            place = f'x="{x:.5g}" y="{y + 0.35 * size:.5g}"'
            place += f' text-anchor="{anchor}"' * (anchor != "middle")
            return f'<text {place} font-size="{size}" fill="{colour}">{escape(text)}</text>'
        case Target((x, y), side, point, is_offered):
            offer = ' data-offered=""' * is_offered
            square = f'x="{x - side / 2:g}" y="{y - side / 2:g}" width="{side}" height="{side}"'
            return (
                f'<rect data-point="{point}" {square}{offer} rx="{side / 2}" fill="transparent"/>'
            )
