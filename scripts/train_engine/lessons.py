"""Games, as lessons for the network."""

from collections.abc import Iterable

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


def add(lessons: _native.Lessons, datasets: Iterable[pb.Dataset]) -> int:
    """Make lessons of these games, and say how many."""
    return sum(_add(lessons, batch) for data in datasets for batch in data.batches(1 << 15))


def _add(lessons: _native.Lessons, batch: pb.TrainingBatch) -> int:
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
    lessons.extend(positions, rows[kept], afters[kept], mixed[kept])
    return int(kept.sum())
