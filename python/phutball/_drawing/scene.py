"""The one drawing of the board, as a list of shapes.

It brings its own background, so that it reads on light and dark pages. Colour never carries a
meaning alone: the goals are named, the path has arrows, and heat is a size as well as a shade.
"""

import itertools
import math
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple, Self

from phutball._drawing.shapes import Box, Disc, Label, Line, Polygon, Shape, Spot, Target
from phutball._native import Move, Position, locate, point_name, status
from phutball._support.text import shortened
from phutball.side import Side, other

STEP = 28
WOOD, GRID, INK, PALE = "#ecd9ab", "#a08a5c", "#3a3020", "#f6ebcf"
MAN, GONE, BALL, MARK = "#1c1c1c", "#b5a683", "#ffffff", "#00694a"
COLOURS = {"red": "#c4301c", "blue": "#1560b0"}
ADVICE, WARNING = "#8a1fb0", "#d10000"
_LEAST_WIDTH = 8 * STEP


class Choice(NamedTuple):
    """A move that is drawn on the position before it."""

    move: Move
    sign: str
    colour: str
    width: float = 3

    @classmethod
    def advised(cls, move: Move) -> Self:
        return cls(move, "!", ADVICE)

    @classmethod
    def doubted(cls, move: Move) -> Self:
        """It is wide enough to show beneath an advised one."""
        return cls(move, "?", MARK, 6)


class Scene:
    """The shapes of one position. Call the methods from the lowest layer to the highest."""

    def __init__(
        self, position: Position, caption: Sequence[str] | None = (), resigned: Side | None = None
    ) -> None:
        """The parts of the `caption` share a line if they fit. With None, there is no status."""
        self.position, self.rules, self.resigned = position, position.rules, resigned
        self.width = max((self.rules.cols + 2) * STEP, _LEAST_WIDTH)
        self._middle = self.width / 2
        self.height = (self.rules.rows + 4) * STEP
        self.shapes: list[Shape] = [Box((0, 0), (self.width, self.height), WOOD, 8)]
        self._grid()
        if caption is not None:
            self._words(caption)

    @property
    def status(self) -> str:
        """Whose turn it is, or who has won."""
        return status(self.position, self.resigned).capitalize()

    @property
    def _winner(self) -> Side | None:
        return other(self.resigned) if self.resigned else self.position.winner

    def at(self, row: float, col: float) -> Spot:
        """Where a point lies. Rows count as in the notation, and columns from 0."""
        x = self._middle + (col - (self.rules.cols - 1) / 2) * STEP
        return x, (self.rules.rows + 2.5 - row) * STEP

    def spot(self, point: str) -> Spot:
        return self.at(*locate(point))

    def _grid(self) -> None:
        rows, last, add = self.rules.rows, self.rules.cols - 1, self.shapes.append
        for col in range(last + 1):
            add(Line((self.at(1, col), self.at(rows, col)), GRID, 1))
            for margin in (-0.9, rows + 1.9):
                add(Label(self.at(margin, col), point_name(1, col)[0], INK, 12))
        for row in range(1, rows + 1):
            reach = 0.25 if last == 0 else 0
            add(Line((self.at(row, -reach), self.at(row, last + reach)), GRID, 1))
            for margin in (-0.95, last + 0.95):
                add(Label(self.at(row, margin), str(row), INK, 12))
        for side, line, behind in (("red", rows, rows + 1), ("blue", 1, 0)):
            _, y = self.at(behind, 0)
            add(Box((6, y - 11), (self.width - 12, 22), PALE, 5))
            add(Line((self.at(line, -0.4), self.at(line, last + 0.4)), COLOURS[side], 4))
            # The words make way for a ball behind the line.
            x, ball_y = self.spot(self.position.ball)
            crowded = ball_y == y and abs(x - self.width / 2) < 54
            x = x + math.copysign(54, self.width / 2 - x) if crowded else self.width / 2
            add(Label((x, y), f"{side.title()} scores", COLOURS[side], 11))

    def _words(self, caption: Sequence[str]) -> None:
        room, whole = self.width // 8, ", ".join(caption)
        lines = [whole] if shortened(whole, room) == whole else caption
        side, y = self._winner or self.position.turn, self.grow(STEP) + 10
        size = 15 if len(self.status) < room else 13
        self.shapes.append(Label((self.width / 2, y), self.status, COLOURS[side], size))
        for line in filter(None, lines):
            y = self.grow(18) + 2
            self.shapes.append(Label((self.width / 2, y), shortened(line, room), INK, 12))

    def grow(self, more: int, wider: int = 0) -> int:
        """Make room below, and to the right if `wider`. Return where the room below begins."""
        self.height, self.width = self.height + more, self.width + wider
        self.shapes[0] = Box((0, 0), (self.width, self.height), WOOD, 8)
        return self.height - more

    def trail(self, points: Sequence[str], removed: Iterable[str]) -> None:
        """A jump's path, and the men it removed."""
        for point in removed:
            self.shapes.append(Disc(self.spot(point), 11.5, GONE))
        if points:
            self.shapes.append(Disc(self.spot(points[0]), 5, BALL, MARK, 2))
        self.path(points, MARK)

    def path(self, points: Sequence[str], colour: str, width: float = 3) -> None:
        """An arrow for each hop."""
        for start, end in itertools.pairwise(points):
            short = 12 if end == points[-1] else 3
            self.arrow(self.spot(start), self.spot(end), colour, width, short)

    def choices(self, choices: Sequence[Choice]) -> None:
        """Moves that could be played here, each with a badge at its end. The first lie on top."""
        for choice in reversed(choices):
            self.path(choice.move.points, choice.colour, choice.width)
        ends = [self.spot((self.position.ball, *choice.move.points)[-1]) for choice in choices]
        taken, badges = list(ends), list[Shape]()
        for index, (choice, end) in enumerate(zip(choices, ends, strict=True)):
            spot, radius, size = end, 9.5, 12
            if end in ends[:index]:
                spot, radius, size = self._free_spot(end, taken), 7.5, 10
                taken.append(spot)
                self.shapes.append(Line((end, spot), choice.colour, 1.5))
            badges += [
                Disc(spot, radius, choice.colour, BALL),
                Label(spot, choice.sign, BALL, size),
            ]
        self.shapes += badges

    def _free_spot(self, near: Spot, taken: Sequence[Spot]) -> Spot:
        """The nearest one for a small badge. Those between the lines of the grid come first."""
        angles = [math.pi * eighth / 4 for eighth in (7, 1, 3, 5, 0, 2, 4, 6)]
        spots = (
            (near[0] + far * math.cos(angle), near[1] + far * math.sin(angle))
            for far in itertools.count(17, 16)
            for angle in angles
        )
        return next(
            (round(x, 1), round(y, 1))
            for x, y in spots
            if 8 < x < self.width - 8
            and 8 < y < self.height - 8
            and all(math.dist((x, y), other) > 16 for other in taken)
        )

    def pieces(self, placed: str | None) -> None:
        """The men and the ball, with a ring on a man who was just placed."""
        self.shapes += [Disc(self.spot(man), 11.5, MAN) for man in self.position.men]
        if placed:
            self.shapes.append(Disc(self.spot(placed), 4.5, None, BALL, 2))
        self.shapes.append(Disc(self.spot(self.position.ball), 11.5, BALL, MAN, 2))

    def ring(self, point: str, *, is_last: bool) -> None:
        """A landing that a player is invited to click. It has a dot if the jump ends there."""
        self.shapes.append(Disc(self.spot(point), 12, None, MARK, 3))
        if is_last:
            self.shapes.append(Disc(self.spot(point), 5, MARK))

    def cross(self, point: str) -> None:
        """A warning of an own goal."""
        x, y = self.spot(point)
        self.shapes.append(Disc((x, y), 12, BALL, WARNING, 3))
        self.shapes += [Line(((x - 5, y - d), (x + 5, y + d)), WARNING, 3) for d in (5, -5)]

    def targets(self, offered: Container[str]) -> None:
        """A click target on every point, those behind the goal lines too."""
        for row, col in itertools.product(range(self.rules.rows + 2), range(self.rules.cols)):
            point = point_name(row, col)
            self.shapes.append(Target(self.at(row, col), STEP, point, point in offered))

    def arrow(self, start: Spot, end: Spot, colour: str, width: float, short: float = 0) -> None:
        """It stops `short` of its end."""
        length, head = math.dist(start, end), 6 + 1.4 * width
        dx, dy = (end[0] - start[0]) / length, (end[1] - start[1]) / length

        def back(along: float, across: float = 0) -> Spot:
            along += short
            return end[0] - along * dx - across * dy, end[1] - along * dy + across * dx

        self.shapes.append(Line((start, back(head - 1)), colour, width))
        self.shapes.append(Polygon((back(0), back(head, head / 2), back(head, -head / 2)), colour))


def blend(first: str, second: str, share: float) -> str:
    """The colour that is `share` of the way from the first to the second."""
    ends = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in ends).hex()
