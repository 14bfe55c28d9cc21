"""Telling which stored games are equal: those with the same start and the same actions."""

import hashlib
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from phutball import _native
from phutball.datasets import arrow
from phutball.datasets.selection import Selection, as_array

_ODD = np.uint64(0x9E3779B97F4A7C15)


def digests_of_starts(table: pa.Table) -> NDArray[np.int64]:
    return _digests(_slices(*arrow.strings_of(table["start"])))


def digests_of_games(table: pa.Table) -> NDArray[np.int64]:
    starts = _slices(*arrow.strings_of(table["start"]))
    actions = _slices(*arrow.lists_of(table["actions"]))
    return _digests(map(b"\n".join, zip(starts, actions, strict=True)))


def sample(selection: Selection, count: int, seed: int) -> NDArray[np.bool_]:
    """A mask of `count` random games, or as near as can be without parting equal games."""
    drawn = _native.random_mask(len(selection), count, seed)
    if count in (0, len(selection)):
        return drawn
    digests = np.empty(len(selection), np.int64)
    for piece, indices in selection.indexed_pieces():
        digests[as_array(indices)] = digests_of_games(piece.read(["start", "actions"]))
    keys, first, kind, sizes = np.unique(digests, True, True, True)
    if len(keys) == 1:
        raise ValueError(f"all {len(selection):,} games are equal, so they cannot be split")
    # Equal games follow their first. Those that do not fit make way for others, in a random order.
    shuffled = (keys.view(np.uint64) ^ np.uint64(int(seed) % 2**64)) * _ODD
    waiting, chosen = np.lexsort([shuffled, ~drawn[first]]), np.zeros(len(keys), bool)
    while len(waiting := waiting[~chosen[waiting] & (sizes[waiting] <= count)]):
        taken = waiting[sizes[waiting].cumsum() <= count]
        chosen[taken], count = True, count - sizes[taken].sum()
    if not chosen.any():
        chosen[sizes.argmin()] = True
    return chosen[kind]


def _slices(offsets: NDArray[np.int32], values: NDArray[Any]) -> list[bytes]:
    data, bounds = values.tobytes(), (offsets.astype(np.int64) * values.itemsize).tolist()
    return [data[first:end] for first, end in itertools.pairwise(bounds)]


def _digests(items: Iterable[bytes]) -> NDArray[np.int64]:
    digests = [hashlib.blake2b(item, digest_size=8).digest() for item in items]
    return np.frombuffer(b"".join(digests), "<i8")
