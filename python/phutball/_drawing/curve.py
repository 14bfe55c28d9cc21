"""Red's chances through a game, as shapes and as text."""

import itertools
import math
from collections.abc import Iterator

from phutball._drawing.scene import COLOURS, GRID, INK, PALE
from phutball._drawing.shapes import Box, Disc, Label, Line, Polygon, Shape, Spot
from phutball.reviews import Review

TITLE = "Red's chances, turn by turn"
_TINTS = {"red": "#eba994", "blue": "#a3bfdc"}
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 16, 10, 20
_TEXT_WIDTH, _TEXT_ROWS = 72, 4


class Curve:
    """The curve in a box of this size, whose top is at `y`. Each blunder has a dot."""

    def __init__(self, report: Review, width: int, height: int, y: int = 0) -> None:
        self._report = report
        self.left, self.width = _LEFT, width - _LEFT - _RIGHT
        self._top, self._height = y + _TOP, height - _TOP - _BOTTOM

    def at(self, turn: float, chances: float) -> Spot:
        x = self.left + self.width * turn / len(self._report)
        return x, self._top + self._height * (1 - chances)

    def shapes(self) -> Iterator[Shape]:
        turns, chances = len(self._report), self._report._chances()
        yield Box(self.at(0, 1), (self.width, self._height), PALE)
        outline = list(_with_crossings(chances))
        for side, clip in (("red", max), ("blue", min)):
            area = [self.at(turn, clip(chance, 0.5)) for turn, chance in outline]
            yield Polygon((self.at(0, 0.5), *area, self.at(turns, 0.5)), _TINTS[side])
        yield Line((self.at(0, 0.5), self.at(turns, 0.5)), GRID, 1)
        for level, colour in ((1, COLOURS["red"]), (0.5, INK), (0, COLOURS["blue"])):
            yield Label((self.left - 7, self.at(0, level)[1]), f"{level:.0%}", colour, 11, "end")
        for turn in range(0, turns + 1, _round_step(turns, self.width // 50)):
            x, y = self.at(turn, 0)
            yield Label((x, y + 12), str(turn), INK, 11)
        yield Line(tuple(itertools.starmap(self.at, enumerate(chances))), INK, 1.5)
        for row in self._report.blunders:
            yield Disc(self.at(row.turn, row.red_chances), 4, COLOURS[row.side], PALE, 1)


def _with_crossings(chances: list[float]) -> Iterator[tuple[float, float]]:
    yield 0, chances[0]
    for turn, (before, after) in enumerate(itertools.pairwise(chances)):
        if (before - 0.5) * (after - 0.5) < 0:
            yield turn + (0.5 - before) / (after - before), 0.5
        yield turn + 1, after


def _round_step(turns: int, most: int) -> int:
    """The least of 1, 2, 5, 10 and so on that needs at most so many steps."""
    steps = (first * 10**power for power in itertools.count() for first in (1, 2, 5))
    return int(next(step for step in steps if turns <= step * most))


def to_text(report: Review) -> str:
    """Bars up and down from 50%, in ASCII. In a long game, one stands for several turns."""
    per_bar = math.ceil(len(report) / _TEXT_WIDTH)
    bars = [report[first : first + per_bar] for first in range(0, len(report), per_bar)]
    heights = [round((2 * bar[-1].red_chances - 1) * _TEXT_ROWS) for bar in bars]
    names = {_TEXT_ROWS: "100%", 0: "50%", -_TEXT_ROWS: "0%"}

    def line(level: int) -> str:
        return (
            "".join("#" if h / level >= 1 else " " for h in heights) if level else "-" * len(bars)
        )

    lines = [
        (names.get(level, ""), line(level)) for level in range(_TEXT_ROWS, -_TEXT_ROWS - 1, -1)
    ]
    if report.blunders:
        marks = ("?" if any(row.blunder for row in bar) else " " for bar in bars)
        lines.append(("blunder", "".join(marks)))
    lines.append(("turn", "".join(f"{bar[0].turn:<10}" for bar in bars[::10])))
    return "\n".join(f"{name:>7} {text}".rstrip() for name, text in lines)
