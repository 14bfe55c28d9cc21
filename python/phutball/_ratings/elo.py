"""Bradley-Terry ratings on the Elo scale, with intervals. docs/method.md has the method."""

import functools
import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phutball._ratings.cells import Cells
from phutball._ratings.games import Numbers, Vector

Matrix = NDArray[np.float64]

_PER_LOGIT = 400 / math.log(10)
_VAGUE = 1000 / _PER_LOGIT
"""The standard deviation of what no game tells: a colour's worth, or an unrated player."""
_Z = 1.96
_QUADRATIC = 0.02
"""Over so few logits, a cell's log likelihood is a parabola to within 1%."""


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
    """The ratings of the players 0 to `count - 1`, and what Red is worth on each footing.

    The anchors keep the ratings that they are given. With none, the players' mean is 0. Those
    who have games must be connected to an anchor, or to each other.
    """

    def __init__(self, cells: Cells, count: int, anchors: Mapping[int, float]) -> None:
        cells = cells.where(cells.weight > 0)
        self._count, self._anchors, self._colour = count, anchors, cells.colour
        self._games, self._points = cells.games * cells.weight, cells.points * cells.weight
        footings, term = np.unique(cells.footing, return_inverse=True)
        self._terms = np.array([cells.first, cells.second, count + term])
        """For each cell, the three parameters that it depends on."""
        size = count + len(footings)
        # Only differences matter, so without an anchor any one player can stand still.
        fixed = anchors or {0: 0.0}
        self._free = np.setdiff1d(np.arange(size), list(fixed))
        self._values = np.zeros(size)
        self._values[:count] = sum(fixed.values()) / len(fixed) / _PER_LOGIT
        self._values[list(fixed)] = np.array(list(fixed.values())) / _PER_LOGIT
        self._covariance = np.zeros((size, size))
        self._leverage = np.zeros(len(cells.games))
        self._climb()
        self._twins = cells.twins
        self._apart, self._within = cells.spreads(self._chances)

    @property
    def is_confounded(self) -> bool:
        """Whether the games cannot tell what a colour is worth from the players' strengths."""
        variances = self._covariance.diagonal()[self._terms[2, self._colour != 0]]
        return bool((variances > _VAGUE**2 / 4).any())

    def rating(self, player: int) -> tuple[float, float, float]:
        """A player's rating, and the ends of its 95% interval."""
        if (given := self._anchors.get(player)) is not None:
            return given, given, given
        column, players = self._covariance[player], slice(self._count)
        if self._anchors:
            return self._interval(self._values[player], column, column[player])
        # Its lead over the mean of the others, of which its rating is a fixed share.
        share = 1 - 1 / self._count
        lead = (self._values[player] - self._values[players].mean()) / share
        column = (column - self._mean_column) / share
        variance = (column[player] - column[players].mean()) / share
        elo, low, high = self._interval(lead, column, variance)
        return elo * share, low * share, high * share

    def difference(self, player: int, other: int) -> tuple[float, float, float]:
        """One rating less another, and the ends of its 95% interval. Not for two anchors."""
        column = self._covariance[player] - self._covariance[other]
        lead = self._values[player] - self._values[other]
        return self._interval(lead, column, column[player] - column[other])

    @functools.cached_property
    def _mean_column(self) -> Vector:
        return np.asarray(self._covariance[: self._count].mean(axis=0))

    def _predict(self) -> None:
        self._leads, self._slopes = _log_odds(self._values[self._terms], self._colour)
        self._chances = _logistic(self._leads)
        self._information = (self._games + self._leverage) * self._chances * _logistic(-self._leads)

    def _moves(self, change: Vector) -> Vector:
        """How each cell's log odds follow a small change of the parameters."""
        return np.asarray(np.einsum("ij,ij->j", self._slopes, change[self._terms]))

    def _prior(self) -> Matrix:
        """The curvature that holds what no game does. It never touches a player who has games."""
        size, count = len(self._values), self._count
        curvature, idle = np.zeros((size, size)), np.setdiff1d(np.arange(count), self._terms[:2])
        curvature[idle, idle] = 1 / _VAGUE**2
        # Half of the variance is common to all footings, lest many of them seem to cancel.
        curvature[count:, count:] = 2 * np.linalg.inv(np.eye(size - count) + 1) / _VAGUE**2
        return curvature

    def _climb(self) -> None:
        """Fisher scoring, with Firth's correction ("Bias reduction of maximum likelihood
        estimates", 1993): each cell gains drawn games to the amount of its leverage.
        """
        free, size = np.ix_(self._free, self._free), len(self._values)
        crossed = self._terms[:, None], self._terms[None]
        worths, prior = slice(self._count, None), self._prior()
        for _ in range(200):
            self._predict()
            products = self._slopes[:, None] * self._slopes[None] * self._information
            curvature, slope = prior.copy(), np.zeros(size)
            slope[worths] = -curvature[worths, worths] @ self._values[worths]
            np.add.at(curvature, crossed, products)
            self._covariance[free] = np.linalg.inv(curvature[free])
            before = self._leverage
            self._leverage = (products * self._covariance[crossed]).sum(axis=(0, 1))
            surplus = self._points - self._games * self._chances
            surplus += self._leverage * (0.5 - self._chances)
            np.add.at(slope, self._terms, self._slopes * surplus)
            step = self._covariance @ slope
            longest = np.abs(np.append(self._moves(step), step[worths])).max(initial=0)
            if max(longest, np.abs(self._leverage - before).max(initial=0)) < 1e-6:
                break
            self._values += step / max(1, longest)  # A full step can overshoot.

    def _interval(self, best: float, column: Vector, variance: float) -> tuple[float, float, float]:
        """That of a sum of strengths, whose covariance with each parameter is `column`.

        The sum is moved each way, and the parameters follow it, until the likelihood has fallen
        too far. Unlike an interval from the curvature alone, this is lopsided after a shut-out.
        """
        moves = self._moves(column) / variance
        squares = moves * moves
        # The points' variance as pairs show it, against that of independent games. Few games
        # cannot show it, so each side gains a unit for every rating that they have to fit.
        shown = squares @ self._apart + (moves * moves[self._twins]) @ self._within
        plain = squares @ (self._games * self._chances * (1 - self._chances))
        rest = max(1 / variance - squares @ self._information, 0) + squares @ self._leverage
        limit = _Z**2 * (shown + rest) / (plain + rest) / 2
        guess = math.sqrt(2 * limit * variance)

        bent = np.flatnonzero(np.abs(moves) * guess > _QUADRATIC)
        moves, leads = moves[bent], self._leads[bent]
        games = self._games[bent] + self._leverage[bent]
        flat_curvature = max(1 / variance - squares[bent] @ self._information[bent], 0)
        at_peak, tangent = np.logaddexp(0, leads), self._chances[bent] * moves

        def fall(shifts: Vector) -> Any:
            along = shifts[:, None]
            excess = np.logaddexp(0, leads + along * moves) - at_peak - along * tangent
            return excess @ games + flat_curvature * shifts**2 / 2

        shifts, factor = np.array([-guess, guess]), 16.0
        for _ in range(16):
            shifts = np.where(fall(shifts) < limit, shifts * factor, shifts / factor)
            factor = math.sqrt(factor)
        if self._colour.any() and not self.is_confounded:
            shifts = np.array([self._straightened(shift, column, variance) for shift in shifts])
        low, high = ((best + shifts) * _PER_LOGIT).tolist()
        return float(best * _PER_LOGIT), low, high

    def _straightened(self, shift: float, column: Vector, variance: float) -> float:
        """The shift that gives the log odds which `shift` would, if they were linear in it.

        With colour they are not. This corrects to second order, so it is kept within half.
        """
        change = shift * column / variance
        actual = _log_odds((self._values + change)[self._terms], self._colour)[0] - self._leads
        bend = (self._moves(column) * self._information) @ (self._moves(change) - actual)
        return float(shift + np.clip(bend, -abs(shift) / 2, abs(shift) / 2))


def _log_odds(parameters: Matrix, colour: Numbers) -> tuple[Vector, Matrix]:
    """Each cell's log odds, and their slopes by its three parameters.

    Colour adds to the log odds of a game. The gap in strength is stretched to match, so that the
    chances with both colours still average to what the ratings imply.
    """
    first, second, worth = parameters
    half, edge = (first - second) / 2, colour * worth
    stretched = np.cosh(edge) * np.sinh(half)
    root = np.hypot(1, stretched)
    by_gap = (1 + np.cosh(edge) * np.cosh(half) / root) / 2
    by_worth = colour * (1 + np.sinh(edge) * np.sinh(half) / root)
    return half + np.arcsinh(stretched) + edge, np.array([by_gap, -by_gap, by_worth])


def _logistic(leads: Any) -> Any:
    return np.exp(-np.logaddexp(0, -leads))
