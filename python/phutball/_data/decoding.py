"""A view's games as the core replays them, a shard's worth at a time."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phutball._data import pages
from phutball._data.columns import Columns, from_table
from phutball._data.shard import Shard
from phutball._data.view import Indices, Piece, View, as_array
from phutball._native import Entries


class Decoded(NamedTuple):
    name: str
    columns: Columns
    rows: NDArray[np.int64]
    """Those of `columns` that are wanted. Taking them out here would cost as much as decoding."""
    indices: NDArray[np.int64]
    """What the caller's dataset calls them."""
    entries: Entries | None = None
    """If given, the values of the policies' two columns, of which `columns` has only the bounds."""


Decoder = Callable[[], Decoded]


def decoders(
    view: View, columns: Sequence[str], *, first_index: int = 0, in_order: bool
) -> list[Decoder]:
    """Functions that each decode some of the games. Unless `in_order`, each shard is read once."""

    def of_piece(piece: Piece, indices: Indices) -> Decoded:
        groups, rows = piece.groups()
        decoded, entries = _read(piece.shard, groups, columns)
        return Decoded(piece.shard.name, decoded, rows, first_index + as_array(indices), entries)

    def of_span(span: range) -> Decoded:
        table, rows = view.select(span).read(columns), as_array(range(len(span)))
        return Decoded("the dataset", from_table(table), rows, first_index + as_array(span))

    if in_order and view.order is not None:
        return [functools.partial(of_span, span) for span in view.spans()]
    return [functools.partial(of_piece, *pair) for pair in view.indexed_pieces()]


def _read(shard: Shard, groups: list[int], names: Sequence[str]) -> tuple[Columns, Entries | None]:
    """Policies come from their pages where they can."""
    if "policy_sizes" in names:
        columns = from_table(shard.read([n for n in names if n not in pages.COLUMNS], groups))
        ends = np.zeros(len(columns["policy_sizes"]) + 1, np.int32)
        np.cumsum(columns["policy_sizes"], dtype=np.int32, out=ends[1:])
        if not ends[-1]:
            return columns, None
        with shard.opened() as file:
            entries = pages.read_entries(file, groups, int(ends[-1]))
        if entries is not None:
            bounds = ends[columns["policy_sizes.offsets"]]
            return columns | {f"{name}.offsets": bounds for name in pages.COLUMNS}, entries
    return from_table(shard.read(names, groups)), None
