"""The learned engine: its threads, sight and values, and what more nodes gain it."""

import time

import numpy as np
import phutball as pb
from nodes import rates
from phutball import tactics
from phutball.players import Engine
from timing import report, target

GAMES = 200


def against_itself() -> None:
    for nodes in (1000, 4000, 16_000):
        result = pb.match(Engine(nodes=nodes), Engine(nodes=nodes // 4), progress=False)
        target(f"{nodes:,} nodes against a quarter of them", result.wins / GAMES, at_least=0.65)


def threads() -> None:
    two, one = rates([Engine(seconds=0.1, threads=count) for count in (2, 1)], games=4)
    target("nodes a second on two threads, over one", two / one, at_least=1.7)
    pair = (Engine(seconds=0.01, threads=count) for count in (2, 1))
    result = pb.match(*pair, threads=1, progress=False)
    report("two threads against one, at 10 ms", f"{result.wins} to {result.losses}")
    target("  the low end of its lead in Elo", result.low, at_least=0)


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


def calibration() -> None:
    """A game's positions share one result, so a bin needs many more than 200 games."""
    for nodes, games in ((2000, 1200), (20_000, GAMES)):
        data = pb.selfplay(games=games, player=Engine(nodes=nodes), opening=4, progress=False)
        (rows,) = data.batches(1 << 20)
        turns = ~rows.positions.is_jumping
        values, results = rows.search_values[turns], rows.values[turns]
        bins = np.minimum((values + 1) * 5, 9).astype(int)
        errors = np.bincount(bins, results - values) / np.bincount(bins)
        report(f"results less values at {nodes:,} nodes", " ".join(f"{e:+.2f}" for e in errors))
        target(f"  the largest, in {games:,} games", np.abs(errors).max(), at_most=0.1)


def main() -> None:
    for part in (sight, against_itself, calibration, threads):
        part()
