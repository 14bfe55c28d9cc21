"""The ratings of the levels above 17. It rewrites their rows in the file that `rate` reads.

The games are kept in runs/rungs, so a run that was stopped goes on where it was.
"""

import math

import phutball as pb
from ladder import BOARDS, YARDSTICKS, publish, published
from phutball import players
from timed import kept
from timing import report, target

FOLDER = kept("rungs")
GAMES = {2000: 1000, 10_000: 400, 100_000: 200, math.inf: 40}
"""How many a rung plays if it has up to so many nodes."""


def meet(board: str, level: int) -> pb.Match:
    nodes = players.ladder.RUNGS[level].nodes
    return pb.match(
        f"level:{level}",
        f"level:{level - 1}",
        games=next(games for most, games in GAMES.items() if nodes <= most),
        rules=board,
        seed=level,
        out=FOLDER / board / f"{nodes}-{players.ladder.RUNGS[level - 1].nodes}",
        progress=False,
    )


def rungs_on(board: str, top: dict[str, int]) -> list[dict[str, int]]:
    """Each is rated from the one below, up to the last that leads that one on this board."""
    rungs, elo, variance = [], top["elo"], ((top["high"] - top["low"]) / 2) ** 2
    for level in range(YARDSTICKS + 1, len(players.ladder.RUNGS) + 1):
        result = meet(board, level)
        what = f"level {level} against {level - 1} on {board}"
        report(what, f"{result.wins} to {result.losses}, {result.truncated} truncated")
        if board == BOARDS[0]:
            score = (result.wins + result.truncated / 2) / len(result.data)
            target("  its score", score, at_least=0.65, at_most=0.9)
        if result.elo < 1:
            break
        elo, variance = elo + result.elo, variance + ((result.high - result.low) / 2) ** 2
        low, high = elo - math.sqrt(variance), elo + math.sqrt(variance)
        rungs.append({"level": level, "elo": round(elo), "low": round(low), "high": round(high)})
    return rungs


def main() -> None:
    for board in BOARDS:
        yardsticks = published()[board][:YARDSTICKS]
        publish(board, yardsticks + rungs_on(board, yardsticks[-1]))
