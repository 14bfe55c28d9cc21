"""Bradley-Terry ratings on the Elo scale, with intervals. docs/ratings.md has the method."""

import functools
import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phutball._ratings.games import Vector
from phutball._ratings.meetings import Meetings

Matrix = NDArray[np.float64]

_PER_LOGIT = 400 / math.log(10)
# A normal prior this wide keeps a shut-out finite, and hardly moves ratings that games pin down.
_PRIOR = 1000 / _PER_LOGIT
_Z = 1.96
_QUADRATIC = 0.02
"""Over so few logits, a meeting's log likelihood is a parabola to within 1%."""


def elo_argument(value: Any, name: str, limit: int) -> float:
    """A rating, or a difference of two, that a user gave."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number:
        raise TypeError(f"{name} needs a number, not {value!r}")
    if not -limit <= value <= limit:
        raise ValueError(f"{name} must be from {-limit:,} to {limit:,}, not {value}")
    return float(value)


def expected_score(lead: float) -> float:
    """That of a player who is `lead` Elo ahead."""
    return float(_logistic(lead / _PER_LOGIT))


class Fit:
    """The most probable ratings of the players 0 to `count - 1`.

    The anchors keep the ratings that they are given. With none, the players' mean is 0.
    """

    def __init__(self, meetings: Meetings, count: int, anchors: Mapping[int, float]) -> None:
        self._first, self._second, self._anchors = meetings.first, meetings.second, anchors
        weights = meetings.weights
        self._games, self._points = meetings.games * weights, meetings.points * weights
        # Only differences matter, so without an anchor any one player can stand still.
        fixed = anchors or {0: 0.0}
        self._free = np.setdiff1d(np.arange(count), list(fixed))
        self._strengths = np.full(count, sum(fixed.values()) / len(fixed) / _PER_LOGIT)
        self._strengths[list(fixed)] = np.array(list(fixed.values())) / _PER_LOGIT
        self._covariance = np.zeros((count, count))
        self._covariance[np.ix_(self._free, self._free)] = np.linalg.inv(self._climb())
        self._leads = self._across(self._strengths)
        self._chances = _logistic(self._leads)
        self._information = self._games * self._chances * (1 - self._chances)
        self._variances = meetings.variances(self._chances) * weights

    def rating(self, player: int) -> tuple[float, float, float]:
        """A player's rating, and the ends of its 95% interval."""
        if (given := self._anchors.get(player)) is not None:
            return given, given, given
        column = self._covariance[player]
        if self._anchors:
            return self._interval(self._strengths[player], column, column[player])
        # Its lead over the mean of the others, of which its rating is a fixed share.
        share = 1 - 1 / len(column)
        lead = (self._strengths[player] - self._strengths.mean()) / share
        column = (column - self._mean_column) / share
        elo, low, high = self._interval(lead, column, (column[player] - column.mean()) / share)
        return elo * share, low * share, high * share

    def difference(self, player: int, other: int) -> tuple[float, float, float]:
        """One rating less another, and the ends of its 95% interval. Not for two anchors."""
        column = self._covariance[player] - self._covariance[other]
        lead = self._strengths[player] - self._strengths[other]
        return self._interval(lead, column, column[player] - column[other])

    @functools.cached_property
    def _mean_column(self) -> Vector:
        return np.asarray(self._covariance.mean(axis=0))

    def _across(self, values: Vector) -> Vector:
        """For each meeting, the first player's value less the second's."""
        return values[self._first] - values[self._second]

    def _climb(self) -> Matrix:
        """Move the strengths to the posterior's peak by Newton's method. Gives its curvature."""
        first, second, count = self._first, self._second, len(self._strengths)
        for _ in range(500):
            chances = _logistic(self._across(self._strengths))
            surplus = self._points - self._games * chances
            slope = (self._strengths.mean() - self._strengths) / _PRIOR**2
            slope += np.bincount(first, surplus, count) - np.bincount(second, surplus, count)
            # The prior pulls each player towards the mean, as a weak tie to each other one would.
            ties = np.full((count, count), 1 / (count * _PRIOR**2))
            ties[first, second] += self._games * chances * (1 - chances)
            ties[second, first] = ties[first, second]
            curvature: Matrix = (np.diag(ties.sum(axis=1)) - ties)[np.ix_(self._free, self._free)]
            step = np.linalg.solve(curvature, slope[self._free])
            longest = np.abs(step).max(initial=0)
            self._strengths[self._free] += step / max(1, longest)  # A full step can overshoot.
            if longest < 1e-7:
                break
        return curvature

    def _interval(self, best: float, column: Vector, variance: float) -> tuple[float, float, float]:
        """That of a sum of strengths, whose covariance with each strength is `column`.

        The sum is moved each way, and the strengths follow it, until the posterior has fallen
        too far. Unlike an interval from the curvature alone, this is lopsided after a shut-out.
        """
        moves = self._across(column) / variance
        squares = moves * moves
        # The points' variance as pairs show it, against that of independent games. Few games
        # cannot show it, so one unit of information is added on each side.
        information = float(squares @ self._information)
        dispersion = (squares @ self._variances + 1) / (information + 1)
        limit = _Z**2 * dispersion / 2
        guess = math.sqrt(2 * limit * variance)

        bent = np.flatnonzero(np.abs(moves) * guess > _QUADRATIC)
        moves, games, leads = moves[bent], self._games[bent], self._leads[bent]
        flat_curvature = 1 / variance - squares[bent] @ self._information[bent]
        at_peak, tangent = np.logaddexp(0, leads), self._chances[bent] * moves

        def fall(shifts: Vector) -> Any:
            along = shifts[:, None]
            excess = np.logaddexp(0, leads + along * moves) - at_peak - along * tangent
            return excess @ games + flat_curvature * shifts**2 / 2

        shifts, factor = np.array([-guess, guess]), 16.0
        for _ in range(16):
            shifts = np.where(fall(shifts) < limit, shifts * factor, shifts / factor)
            factor = math.sqrt(factor)
        low, high = ((best + shifts) * _PER_LOGIT).tolist()
        return float(best * _PER_LOGIT), low, high


def _logistic(leads: Any) -> Any:
    return (1 + np.tanh(leads / 2)) / 2
