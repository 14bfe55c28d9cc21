"""Ratings as rows and as tables."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Self, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from phutball._support import tables
from phutball._support.pickles import Versioned
from phutball._support.text import printable


@dataclasses.dataclass(frozen=True)
class Standing(Versioned):
    """One player's rating with its 95% interval, `low` to `high`, and the games behind it.

    `distinct` counts its games that differ in opponent, colour, start or actions.
    """

    __module__ = "phutball"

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
    """Who beat whom: `names[i]` won `wins[i, j]` games against `names[j]`. It prints as a table."""

    __module__ = "phutball"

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

    def __repr__(self) -> str:
        return tables.as_text(self._cells())

    def _repr_html_(self) -> str:
        return tables.as_html(self._cells())


class Standings(Versioned, Sequence[Standing]):
    """A `Standing` for each player, best first within each group. It prints as a table."""

    __module__ = "phutball"

    # Pickles from before 0.5.0 lack these.
    _groups: Sequence[tuple[int, Sequence[str]]] = ()
    """For each group in turn, how many rows it has and the lines under its table."""
    _more_anchors: Sequence[str] = ()
    _wins: Mapping[tuple[str, str], int] | None = None

    def __init__(self, rows: list[Standing], anchor: str | None) -> None:
        self._rows, self._anchor = rows, anchor

    @classmethod
    def _of(
        cls,
        groups: Sequence[tuple[list[Standing], Sequence[str]]],
        anchors: Sequence[str | None],
        wins: Mapping[tuple[str, str], int] | None,
    ) -> Self:
        standings = cls([row for rows, _ in groups for row in rows], next(iter(anchors), None))
        standings._groups = [(len(rows), notes) for rows, notes in groups]
        standings._more_anchors, standings._wins = list(filter(None, anchors[1:])), wins
        return standings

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
        return [self._of([group], self._anchors, self._wins) for group in self._split()]

    def table(self) -> pa.Table:
        """An Arrow table with the fields of `Standing`, and `group`, an index into `groups`."""
        return pa.Table.from_pylist(
            [
                dataclasses.asdict(row) | {"group": group}
                for group, (rows, _) in enumerate(self._split())
                for row in rows
            ]
        )

    def crosstable(self) -> Crosstable:
        """Who beat whom, with the players in the same order."""
        if self._wins is None:
            raise ValueError(
                "these standings do not say who beat whom, as those pickled before phutball 0.5.0 "
                "do not. Call ratings on their games again."
            )
        index = {row.name: number for number, row in enumerate(self._rows)}
        wins = np.zeros((len(index), len(index)), np.int64)
        for (winner, loser), count in self._wins.items():
            if winner in index and loser in index:
                wins[index[winner], index[loser]] = count
        return Crosstable(names=tuple(index), wins=wins)

    @property
    def _anchors(self) -> list[str | None]:
        return [self._anchor, *self._more_anchors]

    def _split(self) -> Iterator[tuple[list[Standing], Sequence[str]]]:
        rows = iter(self._rows)
        for size, notes in self._groups or [(len(self), ())]:
            yield list(itertools.islice(rows, size)), notes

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
        groups = (
            "\n".join([tables.as_text(self._cells(rows)), *map(printable, notes)])
            for rows, notes in self._split()
        )
        return "\n\n".join([*groups, *self._caution])

    def _repr_html_(self) -> str:
        groups = (
            "".join([tables.as_html(self._cells(rows)), *map(tables.paragraph, notes)])
            for rows, notes in self._split()
        )
        return "".join([*groups, *map(tables.paragraph, self._caution)])
