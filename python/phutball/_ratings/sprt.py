"""The generalised sequential probability ratio test, on pairs of games.

Wald, "Sequential tests of statistical hypotheses" (1945); Li, Liu and Ying, "Generalized sequential
probability ratio test for separate families of hypotheses" (2014).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phutball._ratings.elo import elo_argument, expected_score
from phutball._ratings.games import Numbers, Vector
from phutball.comparisons import LLR_BOUND, Verdict

_MAX_ELO = 2000
_FEW_DISTINCT = 0.1
_SCORES = np.linspace(0, 1, 5)
"""The mean points that a pair of games can give."""


class Sprt:
    """Whether a player is `elo1` better than another, or only `elo0`."""

    def __init__(self, hypotheses: Any) -> None:
        if not isinstance(hypotheses, tuple | list) or len(hypotheses) != 2:
            raise TypeError(f"sprt must be a pair (elo0, elo1) such as (0, 30), not {hypotheses!r}")
        self.elo0 = elo_argument(hypotheses[0], "sprt's elo0", _MAX_ELO)
        self.elo1 = elo_argument(hypotheses[1], "sprt's elo1", _MAX_ELO)
        if self.elo0 >= self.elo1:
            raise ValueError(
                f"sprt's elo0 must be less than its elo1, as in (0, 30), not {tuple(hypotheses)}"
            )
        self.llr = 0.0
        """The log of the likelihood ratio, times the share of the games that are no repeats."""
        self.is_over = False
        self._counts = np.zeros(len(_SCORES), np.int64)
        self._unpaired: Vector = np.zeros(0)
        self._seen: set[tuple[int, int]] = set()
        self._distinct: list[int] = []
        """After each game that is not yet counted, how many were distinct."""

    @property
    def games(self) -> int:
        """Those that the ratio rests on."""
        return 2 * int(self._counts.sum())

    @property
    def verdict(self) -> Verdict | None:
        return (
            "better" if self.llr >= LLR_BOUND else "not better" if self.llr <= -LLR_BOUND else None
        )

    def add(self, scores: Vector, plays: Numbers) -> None:
        """Take the next games' `Games.score` and `Games.play`, up to the pair that ends the test.

        The player under test is Red in the first game of each pair.
        """
        for number, play in enumerate(plays.tolist(), len(self._unpaired)):
            self._seen.add((number % 2, play))
            self._distinct.append(len(self._seen))
        scores = np.append(self._unpaired, scores)
        pairs, self._unpaired = np.split(scores, [len(scores) // 2 * 2])
        if not len(pairs):
            return
        distinct, self._distinct = self._distinct[1::2], self._distinct[len(pairs) :]
        outcomes = (2 * (pairs[::2] + 1 - pairs[1::2])).astype(np.int64)
        counts = self._counts + np.eye(len(_SCORES), dtype=np.int64)[outcomes].cumsum(axis=0)
        ratios = _misfit(counts, self.elo0) - _misfit(counts, self.elo1)
        shares = distinct / (2 * counts.sum(axis=1))
        # Where nearly all games are repeats, more of them would never give a verdict.
        ends = np.abs(ratios) * np.where(shares <= _FEW_DISTINCT, 1, shares) >= LLR_BOUND
        last = next(iter(np.flatnonzero(ends)), -1)
        self._counts, self.is_over = counts[last], bool(ends[last])
        self.llr = float(ratios[last] * shares[last])


def _misfit(counts: NDArray[np.int64], elo: float) -> Vector:
    """For each row of counts, how much log likelihood it costs to suppose this difference.

    The likeliest distribution with a given mean weights each score by `1 / (1 + tilt * gap)`. The
    tilt is found by bisection, within the range that keeps every weight positive. So a score that
    has not been seen still has its chance, and a shut-out does not decide at once.
    """
    mean = expected_score(elo)
    gaps = _SCORES - mean
    low, high = np.full((len(counts), 1), -1 / (1 - mean)), np.full((len(counts), 1), 1 / mean)
    for _ in range(40):
        tilt = (low + high) / 2
        rising = (counts * gaps / (1 + tilt * gaps)).sum(axis=1, keepdims=True) > 0
        low, high = np.where(rising, tilt, low), np.where(rising, high, tilt)
    return np.asarray((counts * np.log1p(tilt * gaps)).sum(axis=1))
