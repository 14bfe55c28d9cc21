"""The learned engine: its sight, and what more nodes and threads gain it.

The matches are kept in runs/learned, so a run that was stopped goes on where it was.
"""

import time

import numpy as np
import phutball as pb
from nodes import rates
from phutball import tactics
from phutball.players import Engine
from timed import kept
from timing import report, target

FOLDER = kept("learned")


def meet(what: str, new: Engine, old: Engine, games: int, goal: float) -> None:
    threads = 1 if new.threads > 1 else None
    result = pb.match(new, old, games=games, threads=threads, out=FOLDER / what, progress=False)
    low, high = (1 / (1 + 10 ** (-elo / 400)) for elo in (result.low, result.high))
    report(what, f"{result.wins} to {result.losses}, within {low:.0%} to {high:.0%}")
    target("  its score", (result.wins + result.truncated / 2) / games, at_least=goal)


def against_itself() -> None:
    for nodes, games in ((2000, 200), (20_000, 200), (800_000, 80)):
        what = f"{nodes:,} nodes against a quarter of them"
        meet(what, Engine(nodes=nodes), Engine(nodes=nodes // 4), games, 0.65)


def threads() -> None:
    two, one = rates([Engine(seconds=0.05, threads=count) for count in (2, 1)], games=4)
    target("nodes a second on two threads, over one", two / one, at_least=1.7)
    two, one = (Engine(seconds=0.05, threads=count) for count in (2, 1))
    meet("two threads against one, at 50 ms", two, one, 200, 0.57)


def sight() -> None:
    rng, (missed, lost, undecided), began = np.random.default_rng(0), (0, 0, 0), time.perf_counter()
    boards = (rng.random((2000, 19, 15)) < 0.3).astype(np.int8)
    boards[range(2000), rng.integers(1, 18, 2000), rng.integers(15, size=2000)] = 2
    positions = pb.Positions.from_arrays(boards, rng.integers(2, size=2000))
    afters = [position.play(Engine().choose(position)) for position in positions]
    report("a move on a board with 30% men", f"{(time.perf_counter() - began) / 2:.0f} ms")
    for position, after in zip(positions, afters, strict=True):
        try:
            if tactics.winning_jump(position):
                missed += after.winner != position.turn
            elif after.winner or tactics.winning_jump(after):
                lost += bool(tactics.defences(position))
        except pb.BudgetError:
            undecided += 1
    target("missed wins in one, on 2,000 such boards", missed, at_most=0)
    target("avoidable losses in one", lost, at_most=0)
    report("boards that the exact solver could not judge", str(undecided))


def main() -> None:
    for part in (sight, threads, against_itself):
        part()
