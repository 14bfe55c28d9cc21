"""The levels above 17: whether they have kept their strength, and their ratings.

A level of the last release keeps its rating on 19x15, and must score half against its released
self. Every other rating comes from a match against the level below, and is rewritten in the file
that `rate` reads. The games are kept in runs/, so a run that was stopped goes on where it was.
"""

import math

import phutball as pb
import released
from ladder import BOARDS, YARDSTICKS, publish, published
from phutball import players
from timed import Current, duel, kept
from timing import report, target

FOLDER = kept("rungs")
GAMES = {1000: 600, 10_000: 400, 100_000: 200, math.inf: 40}
"""How many a match has if its larger budget is up to so many nodes."""


def games_at(nodes: int) -> int:
    return next(games for most, games in GAMES.items() if nodes <= most)


def against_released() -> None:
    released.build()
    for level, nodes in released.LEVELS.items():
        new = Current(players.Engine, players.ladder.RUNGS[level].nodes)
        result = duel(new, released.Released(nodes), BOARDS[0], games_at(nodes), level)
        report(f"level {level} against its released self", str(result))
        target("  its lead or lag, in margins", abs(result.score - 0.5) / result.margin, at_most=1)


def meet(board: str, level: int) -> pb.Match:
    nodes = players.ladder.RUNGS[level].nodes
    result = pb.match(
        f"level:{level}",
        f"level:{level - 1}",
        games=games_at(nodes),
        rules=board,
        seed=level,
        out=FOLDER / board / f"{nodes}-{players.ladder.RUNGS[level - 1].nodes}",
        progress=False,
    )
    what = f"level {level} against {level - 1} on {board}"
    report(what, f"{result.wins} to {result.losses}, {result.truncated} truncated")
    return result


def spacing() -> None:
    for level in range(YARDSTICKS + 1, len(players.ladder.RUNGS) + 1):
        result = meet(BOARDS[0], level)
        score = (result.wins + result.truncated / 2) / len(result.data)
        target("  its score", score, at_least=0.65, at_most=0.9)


def rungs_above(top: dict[str, int], board: str) -> list[dict[str, int]]:
    """Each is rated from the one below, up to the last that leads that one on this board."""
    rungs, elo, variance = [], top["elo"], ((top["high"] - top["low"]) / 2) ** 2
    for level in range(top["level"] + 1, len(players.ladder.RUNGS) + 1):
        result = meet(board, level)
        if result.elo < 1:
            break
        elo, variance = elo + result.elo, variance + ((result.high - result.low) / 2) ** 2
        low, high = elo - math.sqrt(variance), elo + math.sqrt(variance)
        rungs.append({"level": level, "elo": round(elo), "low": round(low), "high": round(high)})
    return rungs


def main() -> None:
    for board in BOARDS:
        fixed = published()[board][: max(released.LEVELS) if board == BOARDS[0] else YARDSTICKS]
        publish(board, fixed + rungs_above(fixed[-1], board))
    spacing()
    against_released()
