"""Stored games as arrays for training."""

import collections
import dataclasses
import itertools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phutball import _native
from phutball._data.columns import REPLAYED, Columns, from_table
from phutball._data.shard import Shard

_AHEAD = 2


@dataclasses.dataclass(frozen=True, eq=False)
class TrainingBatch:
    """A row for each of B actions that were played, in the frame of the side that played it."""

    __module__ = "phutball"

    observations: NDArray[np.int8]
    """`(B, 3, rows, cols)`."""
    action_masks: NDArray[np.bool_]
    """`(B, num_actions)`."""
    actions: NDArray[np.int64]
    """`(B,)`: what was played."""
    policy: NDArray[np.float32]
    """`(B, num_actions)`: the search's policy, or without one, 1 at the played action."""
    values: NDArray[np.float32]
    """`(B,)`: 1 if the side to move went on to win, -1 if it lost, and 0 where `truncated`."""
    truncated: NDArray[np.bool_]
    """`(B,)`: true if the game was cut off, so that its value is no target."""

    def __len__(self) -> int:
        return len(self.actions)


class _Decoded(NamedTuple):
    name: str
    first: int
    columns: Columns


def batches(shards: list[Shard], rows: _native.Rows) -> Iterator[TrainingBatch]:
    """Replay `shards` through `rows`, while other threads decode the next two."""
    with ThreadPoolExecutor(_AHEAD) as readers:
        reads = (readers.submit(_read, shards[index]) for index in rows.order(len(shards)))
        ahead = collections.deque(itertools.islice(reads, _AHEAD))

        def supply() -> _Decoded | None:
            shard = ahead.popleft().result() if ahead else None
            ahead.extend(itertools.islice(reads, 1))
            return shard

        while (taken := rows.take(supply)) is not None:
            yield TrainingBatch(
                taken.observations,
                taken.action_masks,
                taken.actions,
                taken.policy,
                taken.values,
                taken.truncated,
            )


def _read(shard: Shard) -> _Decoded:
    return _Decoded(shard.name, shard.first, from_table(shard.read(REPLAYED)))
