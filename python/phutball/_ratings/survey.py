"""A player's level on a board whose ladder is not published.

There the rungs may lie closer together than elsewhere, or even out of order. So those near the
player meet the same opponents as it did, and it is placed by how their results compare.
"""

import dataclasses
import functools
from collections.abc import Callable

import numpy as np

from phutball._ratings.games import Games
from phutball.comparisons import Bound
from phutball.players.ladder import RUNGS

_RUNG_SECONDS = 1.0
"""What measuring a rung may cost, unless the player's own games cost more."""
_FEWEST_GAMES, _MOST_GAMES = 16, 2000
_SEAMS = [n for n in RUNGS if n > 1 and type(RUNGS[n]) is not type(RUNGS[n - 1])]
"""Where another kind of player begins. Its first rung can be weaker than several below it."""


@dataclasses.dataclass(frozen=True)
class Place:
    """A fractional rung and its 95% interval."""

    level: float
    low: float
    high: float
    bound: Bound


def survey(
    played: Games,
    guess: float,
    costs: list[float],
    stand_in: Callable[[int, int, int], Games],
    estimate: Callable[[Games], tuple[float, float, float]],
) -> Place:
    """Measure rungs outward from a guess, until those beyond are clearly not the player's.

    Args:
        played: Those of player 0, against rungs that are numbered by level.
        costs: About the seconds that a game of each rung takes, from level 1 up.
        stand_in: Has one level play so many games against another, as player 0.
        estimate: Gives player 0's rating and its interval.
    """
    met = np.maximum(played.red, played.blue)
    counts = np.bincount(met)
    opponents = np.flatnonzero(counts >= counts.max() / 4).tolist()
    elo, low, high = estimate(played.where(np.isin(met, opponents)))
    budget, top = max(_RUNG_SECONDS, len(played) / 2 * costs[max(opponents) - 1]), len(costs)

    def affordable(level: int) -> float:
        return min(2 * budget / (costs[level - 1] + costs[max(opponents) - 1]), _MOST_GAMES)

    @functools.cache
    def lead_over(level: int) -> tuple[float, float, float]:
        each = max(affordable(level), _FEWEST_GAMES) / counts[opponents].sum()
        parts = [stand_in(level, n, 2 * int(np.ceil(each * counts[n] / 2))) for n in opponents]
        its, its_low, its_high = estimate(Games.joined(parts))
        below, above = np.hypot([elo - low, high - elo], [its_high - its, its - its_low])
        return elo - its, elo - its - below, elo - its + above

    def are_weaker(rung: int) -> bool:
        beyond = [seam - 1 for seam in _SEAMS if seam <= rung]
        return all(lead_over(level)[1] > 0 for level in [rung + 1, rung, *beyond])

    def are_stronger(rung: int) -> bool:
        beyond = [s for s in _SEAMS if rung < s <= top and affordable(s) >= _FEWEST_GAMES]
        return all(lead_over(level)[2] < 0 for level in [rung - 1, rung, *beyond])

    lowest, highest = max(round(guess) - 1, 1), round(guess)
    while lowest > 1 and not are_weaker(lowest):
        lowest -= 1
    while highest < top and affordable(highest + 1) >= _FEWEST_GAMES:
        if highest > 1 and are_stronger(highest):
            break
        highest += 1
    rungs = range(lowest, highest + 1)
    return _placed(list(map(lead_over, rungs)), rungs, guess, top)


def _placed(leads: list[tuple[float, float, float]], rungs: range, guess: float, top: int) -> Place:
    """Where the player's lead over the rungs, and the ends of its interval, pass through 0."""
    levels = np.arange(100 * rungs[0], 100 * rungs[-1] + 1) / 100
    lead, low, high = (np.interp(levels, rungs, row) for row in zip(*leads, strict=True))
    if (high < 0).all():
        return Place(1.0, 1.0, 1.0, "below")
    if (low > 0).all() and rungs[-1] == top:
        return Place(float(top), float(top), float(top), "above")
    # Where the rungs are out of order, it may fit in several places. The guess picks among them.
    crossings = levels[:-1][lead[:-1] * lead[1:] <= 0].tolist() or [levels[np.abs(lead).argmin()]]
    level = float(min(crossings, key=lambda at: abs(at - guess)))
    ends = [level, *levels[(low <= 0) & (high >= 0)].tolist()]
    # Above the last rung that could be measured, any level is possible.
    return Place(level, min(ends), max(ends) if high[-1] < 0 else float(top), None)
