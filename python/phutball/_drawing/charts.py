"""Small charts of results, as SVG."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phutball._drawing.scene import COLOURS, GRID, INK, MARK, PALE, WOOD
from phutball._drawing.shapes import Box, Disc, Label, Line, Shape
from phutball._drawing.svg import document
from phutball._support.text import shortened

_WIDTH, _ROW, _TOP, _MARGIN = 430, 20, 30, 24
_LONGEST_NAME, _MOST_BINS = 22, 40


class Interval(NamedTuple):
    name: str
    value: float
    low: float
    high: float


def round_step(span: float, most: int) -> int:
    """The least of 1, 2, 5, 10 and so on that covers `span` in at most so many steps."""
    steps = (first * 10**power for power in itertools.count() for first in (1, 2, 5))
    return int(next(step for step in steps if span <= step * most))


class _Chart:
    """A title, rows with names, and under them a scale that takes in `low` and `high`."""

    def __init__(
        self, title: str, names: Sequence[str], low: float, high: float, unit: str = ""
    ) -> None:
        names = [shortened(name, _LONGEST_NAME) for name in names]
        self._title, self._left = title, _MARGIN + 7 * max(map(len, names))
        self.bottom = _TOP + _ROW * len(names)
        step = round_step(high - low, 5)
        self._low = step * math.floor(low / step)
        self._high = max(step * math.ceil(high / step), self._low + step)
        self.shapes: list[Shape] = [
            Box((0, 0), (_WIDTH, self.bottom + 24), WOOD, 8),
            Label((_WIDTH / 2, 15), title, INK, 12),
            Box((self._left, _TOP), (_WIDTH - _MARGIN - self._left, self.bottom - _TOP), PALE),
        ]
        for row, name in enumerate(names):
            self.shapes += [Label((self._left - 8, self.y(row)), name, INK, 12, "end")] * bool(name)
        for tick in range(self._low, self._high + 1, step):
            x = self.x(tick)
            self.shapes.append(Line(((x, _TOP), (x, self.bottom)), GRID, 0.5))
            self.shapes.append(Label((x, self.bottom + 11), f"{tick}{unit}", INK, 11))

    def x(self, value: float) -> float:
        share = (value - self._low) / (self._high - self._low)
        return self._left + share * (_WIDTH - _MARGIN - self._left)

    def y(self, row: int) -> float:
        return _TOP + _ROW * (row + 0.5)

    @property
    def svg(self) -> str:
        return document(_WIDTH, self.bottom + 24, self._title, self.shapes)


def shares(title: str, rows: Mapping[str, float], sides: Sequence[str] = ()) -> str:
    """A bar from 0 to 1 for each. The first ones have the colours of `sides`."""
    chart = _Chart(title, list(rows), 0, 100, "%")
    colours = itertools.chain(map(COLOURS.__getitem__, sides), itertools.repeat(MARK))
    for row, (share, colour) in enumerate(zip(rows.values(), colours, strict=False)):
        left, right, y = chart.x(0), chart.x(100 * share), chart.y(row)
        x, ink, anchor = (right - 5, PALE, "end") if share > 0.8 else (right + 5, INK, "start")
        chart.shapes.append(Box((left, y - 7), (right - left, 14), colour))
        chart.shapes.append(Label((x, y), f"{share:.1%}", ink, 11, anchor))
    return chart.svg


def intervals(title: str, rows: Sequence[Interval], *around: float) -> str:
    """A dot and a line for each, on a scale that also takes in `around`."""
    ends = [*around, *(end for row in rows for end in row[1:] if math.isfinite(end))]
    low, high = min(ends, default=0), max(ends, default=0)
    chart = _Chart(title, [row.name for row in rows], low, high)
    for number, (_, *figures) in enumerate(rows):
        middle, *line = ((chart.x(min(max(x, low), high)), chart.y(number)) for x in figures)
        chart.shapes += [Line(tuple(line), MARK, 3), Disc(middle, 4.5, INK)]
    return chart.svg


def histogram(title: str, counts: NDArray[np.int64]) -> str:
    """`counts[n]` is how often `n` occurs, and the last is not 0."""
    width = round_step(len(counts), _MOST_BINS)
    bins = np.add.reduceat(counts, np.arange(0, len(counts), width)).tolist()
    chart = _Chart(title, [""] * 3, 0, width * len(bins))

    def bars() -> Iterator[Shape]:
        for place, count in enumerate(bins):
            height = max((chart.bottom - _TOP - 3) * count / max(bins), 1) if count else 0
            left, right = chart.x(place * width), chart.x((place + 1) * width)
            yield Box((left, chart.bottom - height), (right - left - 1, height), MARK)

    chart.shapes += bars()
    return chart.svg
