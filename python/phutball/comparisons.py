"""What `match`, `rate`, `tournament` and `ratings` return."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Literal, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from phutball._drawing import charts
from phutball._drawing.page import image
from phutball._support import tables
from phutball._support.pickles import Versioned
from phutball._support.text import printable
from phutball.datasets.dataset import Dataset, games_of
from phutball.players.ladder import RUNGS

Verdict = Literal["better", "not better"]
Bound = Literal["above", "below"] | None

LLR_BOUND = math.log(0.95 / 0.05)
"""Where a sequential test that errs 5% of the time decides."""
_FEW_PLAYERS = 25
"""With more, a repr gives only their number, and no chart is drawn."""


@dataclasses.dataclass(frozen=True)
class Standing(Versioned):
    """One player's row in `Standings`.

    Attributes:
        name: Its key if the players were given as a dict, or else its `name`, or else its text.
        elo: Its rating.
        low: The lower end of the rating's 95% interval.
        high: The upper end.
        wins: The games that it won.
        losses: The games that it lost, by a goal or by resignation.
        truncated: The games that were cut off or unfinished, which are half a point to each side.
        distinct: Its games that differ in opponent, colour, start or actions. Players with little
            randomness repeat games.
    """

    name: str
    elo: float
    low: float
    high: float
    wins: int
    losses: int
    truncated: int
    distinct: int


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Crosstable(Versioned):
    """Who beat whom. It prints as a table.

    Attributes:
        names: The N players.
        wins: `int64 (N, N)`. `names[i]` won `wins[i, j]` games against `names[j]`.
    """

    names: tuple[str, ...]
    wins: NDArray[np.int64]

    def _cells(self) -> tables.Cells:
        numbers = [str(number + 1) for number in range(len(self.names))]
        rows = zip(numbers, self.names, self.wins.tolist(), self.wins.T.tolist(), strict=True)
        return [["wins-losses against", *numbers]] + [
            [
                f"{number:>{len(numbers[-1])}} {name}",
                *(f"{a}-{b}" if a or b else "." for a, b in zip(wins, losses, strict=True)),
            ]
            for number, name, wins, losses in rows
        ]

    def __str__(self) -> str:
        return tables.as_text(self._cells())

    def __repr__(self) -> str:
        return _briefly(self, len(self.names))

    def _repr_html_(self) -> str:
        return tables.as_html(self._cells())


class Standings(Versioned, Sequence[Standing]):
    """A `Standing` for each player, best first within each group. It prints as a table.

    `ratings` and `tournament` make it.
    """

    def __init__(
        self,
        *,
        groups: Sequence[tuple[list[Standing], Sequence[str]]],
        anchors: Sequence[str],
        wins: Mapping[tuple[str, str], int] | None,
    ) -> None:
        self._groups, self._anchors, self._wins = groups, anchors, wins
        self._rows = [row for rows, _ in groups for row in rows]

    @overload
    def __getitem__(self, index: int) -> Standing: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Standing]: ...
    def __getitem__(self, index: int | slice) -> Standing | Sequence[Standing]:
        return self._rows[index]

    def __len__(self) -> int:
        return len(self._rows)

    def __eq__(self, other: object) -> bool:
        return self._rows == list(other) if isinstance(other, Sequence) else NotImplemented

    @property
    def groups(self) -> list["Standings"]:
        """The players that games or anchors connect. Ratings compare only within a group."""
        return [
            Standings(groups=[group], anchors=self._anchors, wins=self._wins)
            for group in self._groups
        ]

    def table(self) -> pa.Table:
        """An Arrow table with the fields of `Standing`, and `group`, an index into `groups`."""
        return pa.Table.from_pylist(
            [
                dataclasses.asdict(row) | {"group": group}
                for group, (rows, _) in enumerate(self._groups)
                for row in rows
            ]
        )

    def crosstable(self) -> Crosstable:
        """Who beat whom, with the players in the same order."""
        if self._wins is None:
            raise ValueError(
                "these standings come from a pickle that does not say who beat whom. "
                "Call ratings on their games again."
            )
        index = {row.name: number for number, row in enumerate(self._rows)}
        wins = np.zeros((len(index), len(index)), np.int64)
        for (winner, loser), count in self._wins.items():
            if winner in index and loser in index:
                wins[index[winner], index[loser]] = count
        return Crosstable(names=tuple(index), wins=wins)

    def _cells(self, rows: list[Standing]) -> tables.Cells:
        anchors = set(self._anchors)
        return [["player", "Elo", "95% interval", "wins", "losses", "truncated", "distinct"]] + [
            [
                row.name,
                str(round(row.elo)),
                "anchor" if row.name in anchors else f"{round(row.low)} to {round(row.high)}",
                *(f"{count:,}" for count in (row.wins, row.losses, row.truncated, row.distinct)),
            ]
            for row in rows
        ]

    @property
    def _caution(self) -> list[str]:
        apart = "No finished game connects these tables, so their ratings cannot be compared."
        return [apart] if len(self._groups) > 1 else []

    def __repr__(self) -> str:
        return _briefly(self, len(self))

    def __str__(self) -> str:
        groups = (
            "\n".join([tables.as_text(self._cells(rows)), *map(printable, notes)])
            for rows, notes in self._groups
        )
        return "\n\n".join([*groups, *self._caution])

    def _repr_html_(self) -> str:
        groups = (
            "".join(
                [tables.as_html(self._cells(rows)), *map(tables.paragraph, notes), _chart(rows)]
            )
            for rows, notes in self._groups
        )
        return "".join([*groups, *map(tables.paragraph, self._caution)])


@dataclasses.dataclass(frozen=True, repr=False)
class Tournament(Versioned):
    """What `tournament` returns. It prints as a table.

    Attributes:
        standings: The players' `Standings`.
        data: The games, as a `Dataset`.
    """

    standings: Standings
    data: Dataset

    def __repr__(self) -> str:
        return _briefly(self, len(self.standings))

    def __str__(self) -> str:
        return "\n".join([str(self.standings), *games_of(self.data).origin])

    def _repr_html_(self) -> str:
        origin = map(tables.paragraph, games_of(self.data).origin)
        return "".join([self.standings._repr_html_(), *origin])


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Match(Versioned):
    """What `match` returns. It prints as a few sentences.

    Attributes:
        new: The first player's name.
        old: The second player's name.
        elo: The lead of `new` over `old`.
        low: The lower end of its 95% interval.
        high: The upper end.
        verdict: "better", "not better", or None without a decision. Without `sprt`, it says which
            side of 0 the whole interval is on.
        wins: The games that `new` won.
        losses: Those that it lost.
        truncated: Those that were cut off.
        pairs: How many pairs of games gave `new` 0, 0.5, 1, 1.5 and 2 points.
        sprt: The sequential test's hypotheses, or None.
        llr: The log of that test's likelihood ratio, which decides at -2.94 and at 2.94.
        notes: What limits the result, if anything. A mistake in the set-up is also a warning.
        data: The games, as a `Dataset`.
    """

    new: str
    old: str
    elo: float
    low: float
    high: float
    verdict: Verdict | None
    wins: int
    losses: int
    truncated: int
    pairs: tuple[int, ...]
    sprt: tuple[float, float] | None
    llr: float | None
    notes: tuple[str, ...]
    data: Dataset

    def __repr__(self) -> str:
        verdict = f"{self.new} is {self.verdict}." if self.verdict else "There is no verdict."
        if self.sprt is not None:
            verdict += (
                f" Testing {self.sprt[0]:g} against {self.sprt[1]:g} Elo, the log likelihood ratio "
                f"is {self.llr:.2f} (bounds {-LLR_BOUND:.2f} and {LLR_BOUND:.2f})."
            )
        elo, low, high = map(round, (self.elo, self.low, self.high))
        lead = f"{elo:+} Elo (95% interval {low:+} to {high:+})"
        if self._is_sweep:
            lead = f"at least {low:+} Elo" if self.wins else f"at most {high:+} Elo"
        lines = [
            f"{self.new} against {self.old}: {lead}.",
            _tally(self.wins, self.losses, self.truncated),
            *games_of(self.data).origin,
            verdict,
            *self.notes,
        ]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        lead = charts.Interval(self.new, self.elo, self.low, self.high)
        chart = charts.intervals("Its lead in Elo, with the 95% interval", [lead], 0)
        return _illustrated(self, None if self._is_sweep else chart)

    @property
    def _is_sweep(self) -> bool:
        """Then only one end of the interval means anything."""
        return not self.truncated and not (self.wins and self.losses)


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Rating(Versioned):
    """Where `rate` places a player on the ladder. It prints as a few sentences.

    Attributes:
        name: The player's name.
        level: A fractional rung.
        level_low: The lower end of its 95% interval.
        level_high: The upper end.
        bound: "above" or "below" if the whole interval is beyond an end of the ladder. Then `level`
            is that end, `elo` is None, and only the nearer of `low` and `high` is given.
        elo: The rating on the published scale of 19x15, 13x11 or 9x7. Under any other rules it is
            None, as are the next two.
        low: The lower end of its 95% interval.
        high: The upper end.
        wins: The games that the player won.
        losses: Those that it lost.
        truncated: Those that were cut off.
        notes: What limits the result, if anything.
        data: The games, as a `Dataset`.
    """

    name: str
    level: float
    level_low: float
    level_high: float
    bound: Bound
    elo: float | None
    low: float | None
    high: float | None
    wins: int
    losses: int
    truncated: int
    notes: tuple[str, ...]
    data: Dataset

    def __repr__(self) -> str:
        lines = [
            f"On {self.data.rules}, {self.name} {self._place()}.",
            _tally(self.wins, self.losses, self.truncated),
            *self.notes,
        ]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        level = charts.Interval(self.name, self.level, self.level_low, self.level_high)
        chart = charts.intervals("Its level, with the 95% interval", [level], 1, len(RUNGS))
        return _illustrated(self, chart if self.bound is None and self.wins + self.losses else None)

    def _place(self) -> str:
        if not self.wins + self.losses:
            return "could be at any level"
        if self.bound is not None:
            limits = {"at least": self.low, "at most": self.high}
            elo = (
                f", with {words} {round(at)} Elo" for words, at in limits.items() if at is not None
            )
            return f"is {self.bound} level {self.level:.0f}{''.join(elo)}"
        interval = f"{self.level_low:.1f} to {self.level_high:.1f}"
        level = f"is at level {self.level:.1f} (95% interval {interval})"
        if self.elo is None or self.low is None or self.high is None:
            return level
        return f"{level}, or {round(self.elo)} Elo ({round(self.low)} to {round(self.high)})"


def _briefly(table: object, players: int) -> str:
    return (
        str(table) if players <= _FEW_PLAYERS else f"<{type(table).__name__}: {players:,} players>"
    )


def _illustrated(sentences: object, chart: str | None) -> str:
    lines = "".join(map(tables.line, str(sentences).split("\n")))
    return f"{lines}<p>{image(chart)}</p>" if chart else lines


def _chart(rows: list[Standing]) -> str:
    if not 1 < len(rows) <= _FEW_PLAYERS:
        return ""
    ratings = [charts.Interval(row.name, row.elo, row.low, row.high) for row in rows]
    return f"<p>{image(charts.intervals('Elo, with 95% intervals', ratings))}</p>"


def _tally(wins: int, losses: int, truncated: int) -> str:
    halves = f", and {truncated:,} truncated for half a point each" if truncated else ""
    return f"{wins + losses + truncated:,} games: {wins:,} won, {losses:,} lost{halves}."
