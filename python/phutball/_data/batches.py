"""Stored games as arrays for training."""

import collections
import contextlib
import dataclasses
import itertools
import os
import threading
from collections.abc import Iterator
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


class _Decoder(threading.Thread):
    """Decodes one shard in the background. A pool would not do: its threads die in a fork."""

    def __init__(self, shard: Shard) -> None:
        super().__init__()
        self._shard = shard
        self._decoded: _Decoded | None = None
        self.start()

    def run(self) -> None:
        with contextlib.suppress(Exception):  # `result` tries again, and raises to the caller.
            self._decoded = self._decode()

    def result(self) -> _Decoded:
        self.join()
        return self._decoded or self._decode()

    def _decode(self) -> _Decoded:
        shard = self._shard
        return _Decoded(shard.name, shard.first, from_table(shard.read(REPLAYED)))


def _finish_decoding() -> None:
    """A thread that a fork cut off could leave a lock of Arrow's held in the child."""
    for thread in threading.enumerate():
        if isinstance(thread, _Decoder) and thread.is_alive():
            thread.join()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_decoding)


def batches(shards: list[Shard], rows: _native.Rows) -> Iterator[TrainingBatch]:
    """Replay `shards` through `rows`, while other threads decode the next two."""
    decoders = (_Decoder(shards[index]) for index in rows.order(len(shards)))
    ahead = collections.deque(itertools.islice(decoders, _AHEAD))

    def supply() -> _Decoded | None:
        shard = ahead.popleft().result() if ahead else None
        ahead.extend(itertools.islice(decoders, 1))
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
