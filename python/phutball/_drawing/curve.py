"""Red's chances through a game, as shapes and as text."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from phutball._drawing.charts import round_step
from phutball._drawing.scene import COLOURS, GRID, INK, PALE
from phutball._drawing.shapes import Box, Disc, Label, Line, Polygon, Shape, Spot

TITLE = "Red's chances, turn by turn"
_TINTS = {"red": "#eba994", "blue": "#a3bfdc"}
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 16, 10, 20
_TEXT_WIDTH, _TEXT_ROWS = 72, 4


class Course(NamedTuple):
    """How a game went."""

    chances: list[float]
    """Red's, at the start and after each turn."""
    blunders: dict[int, str]
    """The side that blundered, by turn."""


class Curve:
    """The curve in a box of this size, whose top is at `y`. Each blunder has a dot."""

    def __init__(self, course: Course, width: int, height: int, y: int = 0) -> None:
        self._course, self._turns = course, len(course.chances) - 1
        self.left, self.width = _LEFT, width - _LEFT - _RIGHT
        self._top, self._height = y + _TOP, height - _TOP - _BOTTOM

    def at(self, turn: float, chances: float) -> Spot:
        x = self.left + self.width * turn / self._turns
        return x, self._top + self._height * (1 - chances)

    def shapes(self) -> Iterator[Shape]:
        turns, chances = self._turns, self._course.chances
        yield Box(self.at(0, 1), (self.width, self._height), PALE)
        outline = list(_with_crossings(chances))
        for side, clip in (("red", max), ("blue", min)):
            area = [self.at(turn, clip(chance, 0.5)) for turn, chance in outline]
            yield Polygon((self.at(0, 0.5), *area, self.at(turns, 0.5)), _TINTS[side])
        yield Line((self.at(0, 0.5), self.at(turns, 0.5)), GRID, 1)
        for level, colour in ((1, COLOURS["red"]), (0.5, INK), (0, COLOURS["blue"])):
            yield Label((self.left - 7, self.at(0, level)[1]), f"{level:.0%}", colour, 11, "end")
        for turn in range(0, turns + 1, round_step(turns, self.width // 50)):
            x, y = self.at(turn, 0)
            yield Label((x, y + 12), str(turn), INK, 11)
        yield Line(tuple(itertools.starmap(self.at, enumerate(chances))), INK, 1.5)
        for turn, side in self._course.blunders.items():
            yield Disc(self.at(turn, chances[turn]), 4, COLOURS[side], PALE, 1)


def _with_crossings(chances: list[float]) -> Iterator[tuple[float, float]]:
    yield 0, chances[0]
    for turn, (before, after) in enumerate(itertools.pairwise(chances)):
        if (before - 0.5) * (after - 0.5) < 0:
            yield turn + (0.5 - before) / (after - before), 0.5
        yield turn + 1, after


def to_text(course: Course) -> str:
    """Bars up and down from 50%, in ASCII. In a long game, one stands for several turns."""
    turns = range(1, len(course.chances))
    per_bar = math.ceil(len(turns) / _TEXT_WIDTH)
    bars = [turns[first : first + per_bar] for first in range(0, len(turns), per_bar)]
    heights = [round((2 * course.chances[bar[-1]] - 1) * _TEXT_ROWS) for bar in bars]
    names = {_TEXT_ROWS: "100%", 0: "50%", -_TEXT_ROWS: "0%"}

    def line(level: int) -> str:
        return (
            "".join("#" if h / level >= 1 else " " for h in heights) if level else "-" * len(bars)
        )

    lines = [
        (names.get(level, ""), line(level)) for level in range(_TEXT_ROWS, -_TEXT_ROWS - 1, -1)
    ]
    if course.blunders:
        marks = ("?" if course.blunders.keys() & bar else " " for bar in bars)
        lines.append(("blunder", "".join(marks)))
    lines.append(("turn", "".join(f"{bar[0]:<10}" for bar in bars[::10])))
    return "\n".join(f"{name:>7} {text}".rstrip() for name, text in lines)
