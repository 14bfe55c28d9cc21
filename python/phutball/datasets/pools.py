"""Which games are replayed together, so that their rows can be mixed in bounded memory."""

import itertools
import math
from collections.abc import Callable

import numpy as np

from phutball.datasets.selection import Indices, Piece, Selection, as_array
from phutball.datasets.sharding import SHARDING

Run = tuple[Piece | Selection, Indices]
"""Games that are decoded at once, and the indices that they have in their selection."""

_MOST_CUTS = 6
"""Of a row group, which is decoded whole for each of its runs."""


def in_order(selection: Selection) -> list[list[Run]]:
    if selection.order is not None:
        return [[(selection.select(span), span)] for span in selection.spans()]
    return [[run] for pair in selection.indexed_pieces() for run in _runs(*pair, at_least=1)]


def mixed(selection: Selection, permutation: Callable[[int], list[int]]) -> list[list[Run]]:
    """As few pools as will do. Each shard's games are dealt out among them all."""
    pieces = selection.indexed_pieces()
    actions = sum(piece.actions() for piece, _ in pieces)
    pools: list[list[Run]] = [[] for _ in range(math.ceil(actions / SHARDING.get().pool_actions))]
    turns = itertools.cycle(pools)
    for index in permutation(len(pieces) if pools else 0):
        runs = _runs(*pieces[index], at_least=len(pools))
        for place in permutation(len(runs)):
            next(turns).append(runs[place])
    return pools


def _runs(piece: Piece, indices: Indices, *, at_least: int) -> list[Run]:
    """One for each row group, or several where the groups are too few."""
    rows = as_array(piece.rows)
    firsts = np.unique(rows // piece.shard.group_size, return_index=True)[1].tolist()
    cuts = min(math.ceil(at_least / len(firsts)), _MOST_CUTS)
    groups = itertools.pairwise([*firsts, len(rows)])
    bounds = {a + (b - a) * cut // cuts for a, b in groups for cut in range(cuts + 1)}
    return [
        (Piece(piece.shard, piece.rows[a:b]), indices[a:b])
        for a, b in itertools.pairwise(sorted(bounds))
    ]
