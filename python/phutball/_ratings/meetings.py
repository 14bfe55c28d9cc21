"""How each two players did against each other, with their games paired by opening."""

import dataclasses
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from phutball._ratings.games import Games, Numbers, Vector, classes


@dataclasses.dataclass(frozen=True)
class Meetings:
    """Each field has an entry for each two players who met. Points are those of the `first`."""

    first: Numbers
    second: Numbers
    games: Vector
    points: Vector
    truncated: Vector
    pairs: Vector
    """Two games are a pair if they have the same start, and the players' colours exchanged."""
    pair_points: Vector
    pair_products: Vector
    """The sum, over the pairs, of one game's points times the other's."""
    distinct: Vector
    """The games that differ in colours, start or actions."""
    repeats_a_pair: NDArray[np.bool_]
    """Whether there is but one distinct game with each colour, played more than once."""
    is_mirrored: NDArray[np.bool_]
    """Whether every game was also played, action for action, with the colours exchanged."""

    @classmethod
    def of(cls, games: Games) -> Self:
        first, second = np.minimum(games.red, games.blue), np.maximum(games.red, games.blue)
        meeting, example = classes(first, second)
        as_red = games.red == first
        points = np.where(as_red, games.score, 1 - games.score)

        def total(rows: Any, values: Any = None) -> Vector:
            return np.bincount(meeting[rows], values, len(example)).astype(np.float64)

        # Where a start was played many times, this averages over all the ways to pair its games.
        opening, opened = classes(meeting, games.start)
        played = np.stack([np.bincount(opening, colour) for colour in (as_red, ~as_red)])
        scored = np.stack([np.bincount(opening, points * colour) for colour in (as_red, ~as_red)])
        pairs, means = played.min(axis=0), scored / np.maximum(played, 1)

        count, distinct = total(...), classes(meeting, as_red, games.play)[1]
        reds, blues = total(distinct, as_red[distinct]), total(distinct, ~as_red[distinct])
        return cls(
            first=first[example],
            second=second[example],
            games=count,
            points=total(..., points),
            truncated=total(..., points == 0.5),
            pairs=total(opened, pairs),
            pair_points=total(opened, pairs * means.sum(axis=0)),
            pair_products=total(opened, pairs * means.prod(axis=0)),
            distinct=reds + blues,
            repeats_a_pair=(np.maximum(reds, blues) == 1) & (count > reds + blues),
            is_mirrored=reds + blues == 2 * total(classes(meeting, games.play)[1]),
        )

    def where(self, chosen: NDArray[Any]) -> Self:
        return type(self)(*(column[chosen] for column in vars(self).values()))

    @property
    def both_ways(self) -> Numbers:
        """Two rows: the first players and then the second, and under each its opponent."""
        return np.array([np.append(self.first, self.second), np.append(self.second, self.first)])

    @property
    def weights(self) -> Vector:
        """What each game counts for. Repeating one pair adds nothing, nor does never finishing."""
        weights = np.where(self.repeats_a_pair, self.distinct / self.games, 1)
        return np.where(self.truncated < self.games, weights, 0)

    def variances(self, chances: Vector) -> Vector:
        """The variance of the points, if the first player's expected scores are `chances`.

        It is that of independent games, plus twice the covariance within each pair. An opening
        that favours one colour makes that negative.
        """
        apart = self.games * chances * (1 - chances) - self.truncated / 4
        within = self.pair_products - chances * self.pair_points + chances**2 * self.pairs
        return np.maximum(apart + 2 * within, 0)
