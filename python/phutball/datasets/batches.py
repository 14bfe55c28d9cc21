"""Stored games as arrays for training."""

import collections
import dataclasses
import functools
import itertools
import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from phutball import _native
from phutball._native import Positions, Source
from phutball._support.details import Detailed
from phutball.datasets.columns import REPLAYED, SEARCHED
from phutball.datasets.decoding import decoders
from phutball.datasets.selection import View

_AHEAD = 2


@dataclasses.dataclass(frozen=True, eq=False)
class TrainingBatch(Detailed[_native.Examples]):
    """A row for each of B actions that were played, in the frame of the side that played it."""

    __module__ = "phutball"
    _DETAILS = ("search_values", "games", "turns_left", "positions")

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

    @property
    def search_values(self) -> NDArray[np.float32]:
        """`(B,)`: the search's value for the side to move, from -1 to 1; NaN where none ran."""
        return self._known_details().search_values

    @property
    def games(self) -> NDArray[np.int64]:
        """`(B,)`: the game's index in the dataset."""
        return self._known_details().games

    @property
    def turns_left(self) -> NDArray[np.int64]:
        """`(B,)`: the turns of both sides until the game's end, which is 1 in its last turn."""
        return self._known_details().turns_left

    @property
    def positions(self) -> Positions:
        """The positions before the actions. They mirror with their rows, but are never flipped."""
        return self._known_details().positions

    def __len__(self) -> int:
        return len(self.actions)


_decodings: set[Future[Source]] = set()
"""Those that are under way, for all iterators."""


def _finish_decoding() -> None:
    """A decoding that a fork cut off would never end in the child, and could hold Arrow's locks."""
    for decoding in _decodings.copy():
        decoding.exception()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_decoding)


def batches(
    view: View, first_index: int, rows: _native.Batches, *, in_order: bool
) -> Iterator[TrainingBatch]:
    """Replay the games through `rows`, while other threads decode the next two shards."""
    shards = decoders(view, REPLAYED + SEARCHED, first_index=first_index, in_order=in_order)

    # A new thread for each shard would be simpler, but takes 30 MB more at the peak.
    @functools.cache
    def pool_of(process: int) -> ThreadPoolExecutor:
        """A forked child needs its own. Its threads end when the iterator is dropped."""
        return ThreadPoolExecutor(_AHEAD)

    def begin(index: int) -> Future[Source]:
        decoding = pool_of(os.getpid()).submit(shards[index])
        _decodings.add(decoding)
        decoding.add_done_callback(_decodings.discard)
        return decoding

    decodings = map(begin, rows.order(len(shards)))
    ahead = collections.deque(itertools.islice(decodings, _AHEAD))

    def supply() -> Source | None:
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
        )._with_details(taken)
