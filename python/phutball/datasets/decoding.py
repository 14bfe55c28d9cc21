"""Stored games as the core reads them, a shard's worth at a time."""

import functools
from collections.abc import Callable, Sequence

from phutball._native import Source
from phutball.datasets import arrow
from phutball.datasets.columns import from_table
from phutball.datasets.selection import Indices, Piece, Selection, as_array


def decoders(
    selection: Selection, columns: Sequence[str], *, first_index: int = 0, in_order: bool
) -> list[Callable[[], Source]]:
    """Functions that each decode some of the games. Unless `in_order`, each shard is read once."""

    def of_piece(piece: Piece, indices: Indices) -> Source:
        groups, rows = piece.groups()  # Taking the rows out here would cost as much as decoding.
        source = Source(piece.shard.name, rows, first_index + as_array(indices))
        if "policy_sizes" in columns:
            sizes = piece.shard.read(["policy_sizes"], groups)["policy_sizes"]
            source.reserve(int(arrow.lists_of(sizes)[1].sum()))
        for part in piece.shard.parts(columns, groups):
            source.extend(from_table(part))
        return source

    def of_span(span: range) -> Source:
        source = Source("the dataset", as_array(range(len(span))), first_index + as_array(span))
        source.extend(from_table(selection.select(span).read(columns)))
        return source

    if in_order and selection.order is not None:
        return [functools.partial(of_span, span) for span in selection.spans()]
    return [functools.partial(of_piece, *pair) for pair in selection.indexed_pieces()]
