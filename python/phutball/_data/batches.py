"""Stored games as arrays for training."""

import collections
import dataclasses
import functools
import itertools
import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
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
    """`(B, planes, rows, cols)`."""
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


def _decode(shard: Shard) -> _Decoded:
    return _Decoded(shard.name, shard.first, from_table(shard.read(REPLAYED)))


_decodings: set[Future[_Decoded]] = set()
"""Those that are under way, for all iterators."""


def _finish_decoding() -> None:
    """A decoding that a fork cut off would never end in the child, and could hold Arrow's locks."""
    for decoding in _decodings.copy():
        decoding.exception()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_decoding)


def batches(shards: list[Shard], rows: _native.Rows) -> Iterator[TrainingBatch]:
    """Replay `shards` through `rows`, while other threads decode the next two."""

    # A new thread for each shard would be simpler, but takes 30 MB more at the peak.
    @functools.cache
    def pool_of(process: int) -> ThreadPoolExecutor:
        """A forked child needs its own. Its threads end when the iterator is dropped."""
        return ThreadPoolExecutor(_AHEAD)

    def begin(index: int) -> Future[_Decoded]:
        decoding = pool_of(os.getpid()).submit(_decode, shards[index])
        _decodings.add(decoding)
        decoding.add_done_callback(_decodings.discard)
        return decoding

    decodings = map(begin, rows.order(len(shards)))
    ahead = collections.deque(itertools.islice(decodings, _AHEAD))

    def supply() -> _Decoded | None:
        shard = ahead.popleft().result() if ahead else None
        ahead.extend(itertools.islice(decodings, 1))
        return shard

    while (taken := rows.take(supply)) is not None:
        yield TrainingBatch(
            observations=taken.observations,
            action_masks=taken.action_masks,
            actions=taken.actions,
            policy=taken.policy,
            values=taken.values,
            truncated=taken.truncated,
        )
