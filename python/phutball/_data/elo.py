"""Bradley-Terry ratings on the Elo scale, with intervals."""

import math

import numpy as np
from numpy.typing import NDArray

_PER_LOGIT = 400 / math.log(10)
# A normal prior this wide keeps a shut-out finite, and hardly moves ratings that games pin down.
_PRIOR = 1000 / _PER_LOGIT


def fit(
    wins: NDArray[np.float64], anchor: int | None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Ratings, and the half-widths of their 95% intervals, from `wins[i, j]` of `i` over `j`.

    Both are relative to the anchor, or with none, to the players' mean. The ratings are the
    posterior's mode, found by Newton's method, and the intervals come from its curvature there.
    """
    count, played = len(wins), wins + wins.T
    strengths = np.zeros(count)
    for _ in range(1000):
        chances = (1 + np.tanh((strengths[:, None] - strengths) / 2)) / 2
        slope = (wins - played * chances).sum(axis=1) - strengths / _PRIOR**2
        weights = played * chances * chances.T
        curvature = np.diag(weights.sum(axis=1) + _PRIOR**-2) - weights
        step = np.linalg.solve(curvature, slope)
        longest = np.abs(step).max()
        strengths += step / max(1, longest)  # A full step can overshoot where games are lopsided.
        if longest < 1e-9:
            break
    zero = np.full(count, 1 / count) if anchor is None else np.eye(count)[anchor]
    relative = np.eye(count) - zero
    variances = np.diag(relative @ np.linalg.inv(curvature) @ relative.T)
    return relative @ strengths * _PER_LOGIT, 1.96 * np.sqrt(variances.clip(0)) * _PER_LOGIT
