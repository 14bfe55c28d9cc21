"""A view's games as the core replays them, a shard's worth at a time."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phutball._data.columns import Columns, from_table
from phutball._data.view import Indices, Piece, View, as_array


class Decoded(NamedTuple):
    name: str
    columns: Columns
    rows: NDArray[np.int64]
    """Those of `columns` that are wanted. Taking them out here would cost as much as decoding."""
    indices: NDArray[np.int64]
    """What the caller's dataset calls them."""


Decoder = Callable[[], Decoded]


def decoders(
    view: View, columns: Sequence[str], *, first_index: int = 0, in_order: bool
) -> list[Decoder]:
    """Functions that each decode some of the games. Unless `in_order`, each shard is read once."""

    def of_piece(piece: Piece, indices: Indices) -> Decoded:
        table, rows = piece.read_around(columns)
        return Decoded(piece.shard.name, from_table(table), rows, first_index + as_array(indices))

    def of_span(span: range) -> Decoded:
        table, rows = view.select(span).read(columns), as_array(range(len(span)))
        return Decoded("the dataset", from_table(table), rows, first_index + as_array(span))

    if in_order and view.order is not None:
        return [functools.partial(of_span, span) for span in view.spans()]
    return [functools.partial(of_piece, *pair) for pair in view.indexed_pieces()]
