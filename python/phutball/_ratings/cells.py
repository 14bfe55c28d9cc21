"""Games as the fit takes them: in cells, whose games all have the same chances."""

import dataclasses
from typing import Any, Self

import numpy as np

from phutball._ratings.games import Columns, Games, Numbers, Vector, classes
from phutball._ratings.meetings import Meetings


@dataclasses.dataclass(frozen=True)
class Cells(Columns):
    """Each field has an entry for each cell. Points are those of the `first` player.

    Colour cancels wherever every two players had each colour equally often, and there a meeting
    is one cell. On any other footing, it has a cell for each colour.
    """

    first: Numbers
    second: Numbers
    colour: Numbers
    """1 if `first` was Red, -1 if it was Blue, and 0 where colour cancels."""
    footing: Numbers
    weight: Vector
    """What each game counts for."""
    games: Vector
    points: Vector
    truncated: Vector
    twin: Numbers
    """How many cells further on the other games of its pairs are.

    Two games are a pair if they have the same start, and the players' colours exchanged.
    """
    paired: Vector
    paired_points: Vector
    paired_products: Vector
    """The sum, over its paired games, of their points times the other game's."""

    @classmethod
    def of(cls, games: Games, meetings: Meetings | None = None) -> Self:
        """`meetings` are those of the games, if they are at hand."""
        first, second = games.players
        meeting, as_red = classes(first, second)[0], games.red == first
        points, sign = games.points_of(first), np.where(as_red, 1, -1)
        series, one_of = classes(meeting, games.footing)
        matters = np.isin(games.footing, games.footing[one_of[np.bincount(series, sign) != 0]])
        footing, colour = games.footing * matters, sign * matters
        cell, example = classes(meeting, footing, colour)

        def total(values: Any) -> Vector:
            return np.bincount(cell, values, len(example)).astype(np.float64)

        # Where a start was played many times, this averages over all the ways to pair its games.
        own = 2 * classes(meeting, games.start)[0] + as_red
        played, scored = (np.bincount(own, w, 2 * len(games)) for w in (None, points))
        share = np.minimum(played[own], played[own ^ 1]) / played[own]
        others = scored[own ^ 1] / np.maximum(played[own ^ 1], 1)
        return cls(
            first=first[example],
            second=second[example],
            colour=colour[example],
            footing=footing[example],
            weight=(meetings or Meetings.of(games)).weights[meeting[example]],
            games=total(None),
            points=total(points),
            truncated=total(points == 0.5),
            twin=-colour[example] * (total(share) > 0),
            paired=total(share),
            paired_points=total(share * points),
            paired_products=total(share * points * others),
        )

    @property
    def twins(self) -> Numbers:
        return np.arange(len(self.twin)) + self.twin

    def spreads(self, chances: Vector) -> tuple[Vector, Vector]:
        """The variance of the points of independent games, and the covariance within pairs.

        An opening that favours one colour makes the latter negative.
        """
        twins = self.twins
        apart = np.maximum(self.games * chances * (1 - chances) - self.truncated / 4, 0)
        within = self.paired_products - chances[twins] * self.paired_points
        within -= chances * (self.paired_points[twins] - chances[twins] * self.paired)
        within = np.maximum(within, -np.sqrt(apart * apart[twins]))
        return apart * self.weight, within * self.weight
