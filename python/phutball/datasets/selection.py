"""A choice of stored games, in any order. It refers to their shards, and copies none of them."""

import bisect
import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from phutball.datasets import arrow
from phutball.datasets.shard import COLLECTION_SCHEMA, Shard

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


class View:
    """Pieces, and the order to take their games in."""

    def __init__(self, pieces: list[Piece], order: NDArray[np.int64] | None = None) -> None:
        self.pieces = pieces
        self.order = order
        """For each game, its place among the pieces' games. None if that is its own index."""
        self._offsets = [0, *itertools.accumulate(len(piece.rows) for piece in pieces)]

    @classmethod
    def concat(cls, views: Sequence["View"]) -> Self:
        pieces = [piece for view in views for piece in view.pieces]
        if all(view.order is None for view in views):
            return cls(pieces)
        firsts = itertools.accumulate(map(len, views), initial=0)
        orders = [first + view._places() for first, view in zip(firsts, views, strict=False)]
        return cls(pieces, np.concatenate(orders))

    def __len__(self) -> int:
        return self._offsets[-1]

    def locate(self, index: int) -> tuple[Shard, int]:
        """A game's shard, and its row there."""
        place = index if self.order is None else int(self.order[index])
        which = bisect.bisect_right(self._offsets, place) - 1
        piece = self.pieces[which]
        return piece.shard, int(piece.rows[place - self._offsets[which]])

    def select(self, indices: Indices) -> "View":
        """The games with these indices, each of which is from 0 to the last."""
        if self.order is None and isinstance(indices, range) and indices.step == 1:
            return View(list(self._between(indices.start, indices.stop)))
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
        return View(pieces, order)

    def indexed_pieces(self) -> list[tuple[Piece, Indices]]:
        """Each piece, with the indices that its games have here."""
        indices = range(len(self)) if self.order is None else _inverse(self.order)
        spans = itertools.pairwise(self._offsets)
        return [(piece, indices[a:b]) for piece, (a, b) in zip(self.pieces, spans, strict=True)]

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
