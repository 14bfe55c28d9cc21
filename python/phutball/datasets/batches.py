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
from phutball._drawing.page import of_positions
from phutball._native import Positions, Rows
from phutball._support.pickles import Versioned
from phutball.datasets import pools
from phutball.datasets.columns import PLAYED, SEARCHED
from phutball.datasets.decoding import decoded
from phutball.datasets.selection import Indices, Piece, Selection, as_array

_THREADS = 2


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class TrainingBatch(Versioned):
    """A row for each of B actions that were played, in the frame of the side that played it.

    Attributes:
        observations: `int8 (B, planes, rows, cols)`. The position before the action.
        action_masks: `bool (B, num_actions)`. True for each legal action.
        actions: `int64 (B,)`. The action that was played.
        policy: `float32 (B, num_actions)`. The stored search policy, or else 1 at that action.
        values: `float32 (B,)`. 1 if the side to move went on to win, -1 if it lost, and 0 where
            `truncated`.
        truncated: `bool (B,)`. True if the game was cut off, so that its value is no target.
        search_values: `float32 (B,)`. The search's value for the side to move, from -1 to 1, or
            NaN where no search ran.
        games: `int64 (B,)`. The game's index in the dataset.
        turns_left: `int64 (B,)`. The turns of both sides until the game ended or was cut off. It
            is 1 in the last turn.
        positions: The `Positions` themselves. They mirror with their rows, but are never flipped.
        searched: `bool (B,)`. True if the action had a full search, and so a policy to learn from.
    """

    observations: NDArray[np.int8]
    action_masks: NDArray[np.bool_]
    actions: NDArray[np.int64]
    policy: NDArray[np.float32]
    values: NDArray[np.float32]
    truncated: NDArray[np.bool_]
    search_values: NDArray[np.float32]
    games: NDArray[np.int64]
    turns_left: NDArray[np.int64]
    positions: Positions
    searched: NDArray[np.bool_]

    def _repr_html_(self) -> str | None:
        # An old pickle has no positions.
        return None if self.positions is None else of_positions(self.positions, "training row")

    def __repr__(self) -> str:
        return f"<TrainingBatch: {len(self):,} rows, with observations {self.observations.shape}>"

    def __len__(self) -> int:
        return len(self.actions)


_decodings: set[Future[Rows]] = set()
"""Those that are under way, for all iterators."""


def _finish_decoding() -> None:
    """A decoding that a fork cut off would never end in the child, and could hold Arrow's locks."""
    for decoding in _decodings.copy():
        decoding.exception()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_decoding)


def batches(
    selection: Selection,
    first_index: int,
    rows: _native.Batches,
    sizes: Iterator[int],
    *,
    shuffle: bool,
) -> Iterator[TrainingBatch]:
    """Draw the games' rows through `rows`, while other threads replay what comes next."""
    plan = pools.mixed(selection, rows.permutation) if shuffle else pools.in_order(selection)

    def replay(games: Piece | Selection, indices: Indices) -> Rows:
        source = decoded(games, first_index + as_array(indices), PLAYED + SEARCHED)
        return Rows(selection.rules, source)

    # A new thread for each run would be simpler, but takes 30 MB more at the peak.
    @functools.cache
    def threads_of(process: int) -> ThreadPoolExecutor:
        """A forked child needs its own. Its threads end when the iterator is dropped."""
        return ThreadPoolExecutor(_THREADS)

    def begin(run: pools.Run) -> Future[Rows]:
        decoding = threads_of(os.getpid()).submit(replay, *run)
        _decodings.add(decoding)
        decoding.add_done_callback(_decodings.discard)
        return decoding

    decodings, counts = map(begin, itertools.chain(*plan)), map(len, plan)
    ahead = collections.deque(itertools.islice(decodings, _THREADS))

    def next_run() -> Rows:
        ahead.extend(itertools.islice(decodings, 1))
        return ahead.popleft().result()

    def supply() -> list[Rows] | None:
        count = next(counts, None)
        return None if count is None else [next_run() for _ in range(count)]

    for size in sizes:
        if (taken := rows.take(size, supply)) is None:
            return
        yield TrainingBatch(**taken)
