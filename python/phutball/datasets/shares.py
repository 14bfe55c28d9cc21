"""One worker's share of a dataset, in as many batches as every other worker's."""

import collections
import itertools
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phutball.datasets.selection import Selection


def share(
    selection: Selection, worker: int, workers: int, batch_size: int
) -> tuple[range, Iterator[int]]:
    """The worker's games, and the most rows that each of its batches is to have."""
    if workers == 1:
        return range(len(selection)), itertools.repeat(batch_size)
    games, rows = _counts(selection, workers)
    first = sum(count for other, count in games.items() if other < worker)
    batches = math.ceil(max(rows.values(), default=0) / batch_size)
    return range(first, first + games[worker]), _sizes(rows[worker], batches, batch_size)


def _counts(
    selection: Selection, workers: int
) -> tuple[collections.Counter[int], collections.Counter[int]]:
    """Each worker's games and rows. A game goes to the one whose share holds its middle row."""
    is_in_order = selection.order is None
    parts = list(map(selection.select, selection.spans())) if is_in_order else [selection]
    totals = [sum(piece.actions() for piece in part.pieces) for part in parts]
    length = max(sum(totals), 1)

    def owners_of(places: ArrayLike) -> NDArray[np.int64]:
        owners = np.asarray(places, float) * workers // length
        return np.asarray(np.minimum(owners, workers - 1), np.int64)

    games, rows = collections.Counter[int](), collections.Counter[int]()
    for part, total, end in zip(parts, totals, itertools.accumulate(totals), strict=True):
        first, last = owners_of([end - total, end]).tolist()
        if first == last:  # Then it need not be read.
            games[first] += len(part)
            rows[first] += total
            continue
        lengths = part.lengths()
        owners = owners_of(end - total + lengths.cumsum() - lengths / 2)
        own, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
        games.update(dict(zip(own.tolist(), counts.tolist(), strict=True)))
        rows.update(dict(zip(own.tolist(), np.add.reduceat(lengths, firsts).tolist(), strict=True)))
    return games, rows


def _sizes(rows: int, batches: int, batch_size: int) -> Iterator[int]:
    """Full batches, and then as few short ones as make up the count without any being tiny."""
    short = min(2 * (batches - math.ceil(rows / batch_size)) + 1, batches)
    yield from itertools.repeat(batch_size, batches - short)
    rest = rows - (batches - short) * batch_size
    yield from filter(None, ((rest + index) // short for index in reversed(range(short))))
