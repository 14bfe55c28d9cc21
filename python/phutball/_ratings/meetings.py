"""How each two players did against each other, and how much their games repeat."""

import dataclasses
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from phutball._ratings.games import Columns, Games, Numbers, Vector, classes


@dataclasses.dataclass(frozen=True)
class Meetings(Columns):
    """Each field has an entry for each two players who met. Wins are those of the `first`."""

    first: Numbers
    second: Numbers
    wins: Numbers
    losses: Numbers
    truncated: Numbers
    distinct: Numbers
    """The games that differ in colours, start or actions."""
    repeats_a_pair: NDArray[np.bool_]
    """Whether there is but one distinct game with each colour, played more than once."""
    is_mirrored: NDArray[np.bool_]
    """Whether every game was also played, action for action, with the colours exchanged."""

    @classmethod
    def of(cls, games: Games) -> Self:
        first, second = games.players
        meeting, example = classes(first, second)
        as_red = games.red == first
        points = games.points_of(first)

        def count(rows: Any) -> Numbers:
            return np.bincount(meeting[rows], minlength=len(example))

        unlike = classes(meeting, as_red, games.play)[1]
        distinct, reds = count(unlike), count(unlike[as_red[unlike]])
        return cls(
            first=first[example],
            second=second[example],
            wins=count(points == 1),
            losses=count(points == 0),
            truncated=count(points == 0.5),
            distinct=distinct,
            repeats_a_pair=(np.maximum(reds, distinct - reds) == 1) & (count(...) > distinct),
            is_mirrored=distinct == 2 * count(classes(meeting, games.play)[1]),
        )

    @property
    def games(self) -> Numbers:
        return self.wins + self.losses + self.truncated

    @property
    def both_ways(self) -> Numbers:
        """Two rows: the first players and then the second, and under each its opponent."""
        return np.array([np.append(self.first, self.second), np.append(self.second, self.first)])

    @property
    def weights(self) -> Vector:
        """What each game counts for. A repeat adds no certainty, nor does never finishing."""
        return np.where(self.truncated < self.games, self.distinct / self.games, 0)
