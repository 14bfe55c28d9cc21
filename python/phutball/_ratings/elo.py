"""Bradley-Terry ratings on the Elo scale, with intervals."""

import math

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]

_PER_LOGIT = 400 / math.log(10)
# A normal prior this wide keeps a shut-out finite, and hardly moves ratings that games pin down.
_PRIOR = 1000 / _PER_LOGIT
_Z = 1.96


def fit(wins: Matrix, anchor: int | None) -> Matrix:
    """Each player's rating and the ends of its 95% interval, from `wins[i, j]` of `i` over `j`.

    They are relative to the anchor, or with none, to the players' mean. A rating is the
    posterior's mode. Its interval follows the posterior's profile rather than its curvature, and
    so is rightly lopsided after a shut-out.
    """
    count = len(wins)
    best, curvature = _climb(wins, np.zeros(count), np.zeros(count))
    covariance = np.linalg.inv(curvature)
    zero = np.full(count, 1 / count) if anchor is None else np.eye(count)[anchor]
    rows = np.zeros((count, 3))
    for player, rating in enumerate(np.eye(count) - zero):
        if player != anchor:
            pull = rating * _Z / math.sqrt(rating @ covariance @ rating)
            rows[player] = [
                rating @ at for at in (best, _edge(wins, best, -pull), _edge(wins, best, pull))
            ]
    return rows * _PER_LOGIT


def _log_posterior(wins: Matrix, strengths: Vector) -> float:
    surprise = np.logaddexp(0, strengths - strengths[:, None])
    return float(-(wins * surprise).sum() - strengths @ strengths / (2 * _PRIOR**2))


def _climb(wins: Matrix, strengths: Vector, pull: Vector) -> tuple[Vector, Matrix]:
    """The peak of the log posterior plus `pull @ strengths`, by Newton's method; its curvature."""
    played = wins + wins.T
    for _ in range(200):
        chances = (1 + np.tanh((strengths[:, None] - strengths) / 2)) / 2
        slope = (wins - played * chances).sum(axis=1) - strengths / _PRIOR**2 + pull
        weights = played * chances * chances.T
        curvature = np.diag(weights.sum(axis=1) + _PRIOR**-2) - weights
        step = np.linalg.solve(curvature, slope)
        longest = np.abs(step).max()
        strengths = strengths + step / max(1, longest)  # A full step can overshoot.
        if longest < 1e-5:
            break
    return strengths, curvature


def _edge(wins: Matrix, best: Vector, pull: Vector) -> Vector:
    """The strengths where a rating, pulled one way, has become too unlikely."""
    peak, at = _log_posterior(wins, best), best
    weak, force, strong = 0.0, 1.0, math.inf
    for _ in range(50):
        at, _curvature = _climb(wins, at, force * pull)
        z = math.sqrt(max(2 * (peak - _log_posterior(wins, at)), 1e-12))
        if abs(z - _Z) < 0.005:
            break
        weak, strong = (force, strong) if z < _Z else (weak, force)
        guess, margin = force * _Z / z, 0 if math.isinf(strong) else (strong - weak) / 10
        force = guess if weak + margin < guess < strong - margin else (weak + strong) / 2
    return at
