"""The latest games, as lessons for the network."""

import numpy as np
import phutball as pb
from numpy.typing import NDArray
from phutball import _native

LAMBDA = 0.85
"""The share of a turn's target that comes from the next turn's, and not from its own search."""
DISCOUNT = 0.997
"""For each turn. It makes a quick win worth more, so that a side that is ahead makes progress."""


def targets(values: NDArray[np.float32], next_values: NDArray[np.float32]) -> NDArray[np.float32]:
    """For consecutive turns, each search's value mixed with all that came after it.

    `next_values` is NaN where the next turn carries on the mixing. Elsewhere it is the last word:
    the game's result for the mover, or the search's own value where the thread is cut.
    """
    mixed, later = values.tolist(), 0.0
    for turn, last_word in reversed(list(enumerate(next_values.tolist()))):
        later = -DISCOUNT * later if last_word != last_word else last_word
        mixed[turn] = later = (1 - LAMBDA) * mixed[turn] + LAMBDA * later
    return np.array(mixed, np.float32)


class Window:
    """Up to `size` positions, on any boards."""

    def __init__(self, size: int) -> None:
        self._size, self._lessons = size, _native.Lessons()
        self._targets = np.empty(0, np.float32)

    def __len__(self) -> int:
        return len(self._targets)

    def add(self, datasets: list[pb.Dataset]) -> int:
        """Learn of these games, forget the oldest, and say how many lessons are new."""
        new = [self._add(batch) for data in datasets for batch in data.batches(1 << 15)]
        self._targets = np.concatenate([self._targets, *new])[-self._size :]
        self._lessons.forget(len(self._lessons) - len(self))
        return sum(map(len, new))

    def draw(
        self, count: int, rng: np.random.Generator, threads: int | None
    ) -> tuple[_native.Inputs, NDArray[np.float32]]:
        """Random lessons, half of them mirrored, and their values from -1 to 1."""
        indices = rng.integers(2 * len(self), size=count)
        return self._lessons.inputs(indices, threads), self._targets[indices // 2]

    def _add(self, batch: pb.TrainingBatch) -> NDArray[np.float32]:
        positions = batch.positions
        rows = np.flatnonzero(~positions.is_jumping)
        values, games = batch.search_values[rows], batch.games[rows]
        goes_on = np.append(games[1:] == games[:-1], False)
        was_searched = ~np.isnan(values)
        values = np.nan_to_num(values)
        # What follows a move that no search chose says nothing of the turns before it.
        last_words = np.where(goes_on & np.roll(was_searched, -1), np.nan, values)
        has_ended = (batch.turns_left[rows] == 1) & ~batch.truncated[rows]
        mixed = targets(values, np.where(has_ended, batch.values[rows], last_words))
        # The network is never asked about a position with a winning jump, and a move that merely
        # puts off a certain loss is nothing to learn.
        kept = was_searched & ~has_ended
        afters = np.where(goes_on & (values > -1), np.roll(rows, -1), -1)
        self._lessons.extend(positions, rows[kept], afters[kept])
        return mixed[kept]
