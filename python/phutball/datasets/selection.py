"""A choice of stored games, in any order. It refers to their shards, and copies none of them."""

import bisect
import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from phutball._native import Rules
from phutball._support.warn import warn
from phutball.datasets import arrow
from phutball.datasets.shard import COLLECTION_SCHEMA, Settings, Shard, Tally, is_collection

Indices = range | NDArray[np.integer[Any]]


def as_array(indices: Indices) -> NDArray[np.int64]:
    if isinstance(indices, range):
        return np.arange(indices.start, indices.stop, indices.step, dtype=np.int64)
    return indices.astype(np.int64, copy=False)


@dataclasses.dataclass(frozen=True, eq=False, slots=True)
class Piece:
    """Some games of one shard. There is at least one, and their rows never fall."""

    shard: Shard
    rows: Indices

    @classmethod
    def whole(cls, shard: Shard) -> Self:
        return cls(shard, range(shard.tally.games))

    @property
    def is_whole(self) -> bool:
        return isinstance(self.rows, range) and len(self.rows) == self.shard.tally.games

    def actions(self) -> int:
        """How many its games have. Only a part of a shard is read for that."""
        return self.shard.tally.actions if self.is_whole else int(self.lengths().sum())

    def lengths(self) -> NDArray[np.int64]:
        """How many actions each of its games has."""
        groups, rows = self.groups()
        offsets, _ = arrow.lists_of(self.shard.read(["actions"], groups)["actions"])
        return np.diff(offsets)[rows].astype(np.int64)

    def groups(self) -> tuple[list[int], NDArray[np.int64]]:
        """The row groups that hold its games, and the rows that they have there."""
        group, within = np.divmod(as_array(self.rows), self.shard.group_size)
        groups, places = np.unique(group, return_inverse=True)
        return groups.tolist(), places * self.shard.group_size + within

    def read(self, columns: Sequence[str]) -> pa.Table:
        groups, rows = self.groups()
        table = self.shard.read(columns, groups)
        is_all = np.array_equal(rows, np.arange(len(table)))
        return table if is_all else table.take(arrow.numbers(rows))


class Selection:
    """The games of a `Dataset`, as the package itself works with them.

    Attributes:
        order: For each game, its place among the pieces' games. None if that is its own index.
        planned: How many games its folder should hold. None for a choice among them.
        played: If a job gave it from a folder, how many of its games that job had to play.
    """

    def __init__(
        self, rules: Rules, pieces: list[Piece], order: NDArray[np.int64] | None = None
    ) -> None:
        self.rules, self.pieces, self.order = rules, pieces, order
        self.planned: int | None = None
        self.played: int | None = None
        self._offsets = [0, *itertools.accumulate(len(piece.rows) for piece in pieces)]

    @classmethod
    def whole(cls, shards: Sequence[Shard]) -> Self:
        """All the games of one job or collection."""
        games = cls(Rules.parse(shards[0].settings["rules"]), list(map(Piece.whole, shards)))
        games.planned = max(shard.planned for shard in shards)
        return games

    @classmethod
    def concat(cls, parts: Sequence["Selection"]) -> Self:
        pieces = [piece for part in parts for piece in part.pieces]
        if all(part.order is None for part in parts):
            return cls(parts[0].rules, pieces)
        firsts = itertools.accumulate(map(len, parts), initial=0)
        orders = [first + part._places() for first, part in zip(firsts, parts, strict=False)]
        return cls(parts[0].rules, pieces, np.concatenate(orders))

    @property
    def settings(self) -> Settings:
        """Those of the job or the collection that its first game is from."""
        return self.pieces[0].shard.settings

    @property
    def tally(self) -> Tally:
        """That of its shards, each taken whole."""
        return sum((piece.shard.tally for piece in self.pieces), Tally())

    @property
    def is_unfinished(self) -> bool:
        return len(self) < (self.planned or 0)

    @property
    def counts(self) -> dict[str, int]:
        """How many of its games were read and how many played, if a job's folder had a part."""
        played = self.played
        return {} if played is None else {"read": len(self) - played, "played": played}

    @property
    def origin(self) -> list[str]:
        """The `counts` as a sentence, if there are any."""
        sentence = "{read:,} games were read from the folder, and {played:,} were played."
        return [sentence.format(**self.counts)] if self.counts else []

    def warn_if_unfinished(self, path: Path) -> None:
        if self.is_unfinished:
            resume = "Running the same job again plays the rest."
            cure = "Some shards are missing." if is_collection(self.settings) else resume
            warn(f"{path} is unfinished: it holds {len(self):,} of {self.planned:,} games. {cure}")

    def __len__(self) -> int:
        return self._offsets[-1]

    def locate(self, index: int) -> tuple[Shard, int]:
        """A game's shard, and its row there."""
        place = index if self.order is None else int(self.order[index])
        which = bisect.bisect_right(self._offsets, place) - 1
        piece = self.pieces[which]
        return piece.shard, int(piece.rows[place - self._offsets[which]])

    def select(self, indices: Indices) -> "Selection":
        """The games with these indices, each of which is from 0 to the last."""
        if self.order is None and isinstance(indices, range) and indices.step == 1:
            return Selection(self.rules, list(self._between(indices.start, indices.stop)))
        places, order = as_array(indices), None
        if self.order is not None:
            places = self.order[places]
        if (places[1:] < places[:-1]).any():
            ranking = np.argsort(places, kind="stable")
            places, order = places[ranking], _inverse(ranking)
        parts = np.split(places, np.searchsorted(places, self._offsets[1:-1]))
        pieces = [
            Piece(piece.shard, as_array(piece.rows)[part - offset].astype(np.uint32))
            for piece, offset, part in zip(self.pieces, self._offsets, parts, strict=False)
            if len(part)
        ]
        return Selection(self.rules, pieces, order)

    def indexed_pieces(self) -> list[tuple[Piece, Indices]]:
        """Each piece, with the indices that its games have here."""
        indices = range(len(self)) if self.order is None else _inverse(self.order)
        spans = itertools.pairwise(self._offsets)
        return [(piece, indices[a:b]) for piece, (a, b) in zip(self.pieces, spans, strict=True)]

    def lengths(self) -> NDArray[np.int64]:
        """How many actions each of its games has. It has some games."""
        return np.concatenate([piece.lengths() for piece in self.pieces])[self._places()]

    def spans(self) -> Iterator[range]:
        """All the indices, in runs whose games take about as much memory as a shard's."""
        if self.order is None:
            return itertools.starmap(range, itertools.pairwise(self._offsets))
        size = max(256, *(piece.shard.tally.games for piece in self.pieces))
        return (range(len(self))[first : first + size] for first in range(0, len(self), size))

    def read(self, columns: Sequence[str]) -> pa.Table:
        """All its games, in order."""
        if not self.pieces:
            return pa.schema(map(COLLECTION_SCHEMA.field, columns)).empty_table()
        table = pa.concat_tables(piece.read(columns) for piece in self.pieces)
        return table if self.order is None else table.take(arrow.numbers(self.order))

    def _places(self) -> NDArray[np.int64]:
        return as_array(range(len(self))) if self.order is None else self.order

    def _between(self, start: int, stop: int) -> Iterator[Piece]:
        which = bisect.bisect_right(self._offsets, start) - 1
        while start < stop:
            piece, offset = self.pieces[which], self._offsets[which]
            yield Piece(piece.shard, piece.rows[start - offset : stop - offset])
            which += 1
            start = self._offsets[which]


def _inverse(permutation: NDArray[np.int64]) -> NDArray[np.int64]:
    inverse = np.empty_like(permutation)
    inverse[permutation] = np.arange(len(permutation))
    return inverse
