"""Stored games as the core reads them."""

from collections.abc import Sequence

from phutball._native import Source
from phutball.datasets import arrow
from phutball.datasets.columns import from_table
from phutball.datasets.selection import Indices, Piece, Selection, as_array


def decoded(games: Piece | Selection, indices: Indices, columns: Sequence[str]) -> Source:
    """These games in their order. A user's dataset knows them by `indices`."""
    if isinstance(games, Selection):
        source = Source("the dataset", as_array(range(len(games))), as_array(indices))
        source.extend(from_table(games.read(columns)))
        return source
    groups, rows = games.groups()  # Taking the rows out here would cost as much as decoding.
    source = Source(games.shard.name, rows, as_array(indices))
    if "policy_sizes" in columns:
        sizes = games.shard.read(["policy_sizes"], groups)["policy_sizes"]
        source.reserve(int(arrow.lists_of(sizes)[1].sum()))
    for part in games.shard.parts(columns, groups):
        source.extend(from_table(part))
    return source
