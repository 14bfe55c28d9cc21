"""The exact solver on random boards, and the puzzle generator."""

import functools
import statistics

import numpy as np
import phutball as pb
from phutball import tactics
from timing import report, seconds, target


def boards(density: float, count: int, rules: str = "19x15") -> list[pb.Position]:
    rng, found = np.random.default_rng(round(100 * density)), []
    for _ in range(count):
        board = (rng.random((19, 15)) < density).astype(np.int8)
        board[rng.integers(1, 18), rng.integers(15)] = 2
        found.append(pb.Position.from_array(board, turn=rng.choice(["red", "blue"]), rules=rules))
    return found


def solve(density: float, rules: str = "19x15") -> tuple[list[float], int]:
    times, undecided = [], 0
    for position in boards(density, 5000, rules):
        try:
            times.append(seconds(functools.partial(tactics.winning_jump, position)))
        except pb.BudgetError:
            undecided += 1
    return times, undecided


def main() -> None:
    for rules in ("19x15", "19x15,must-continue"):
        total = 0
        for percent in range(10, 100, 10):
            times, undecided = solve(percent / 100, rules)
            total += undecided
            figures = f"{statistics.median(times) * 1e6:.1f} us, worst {max(times) * 1e3:.1f} ms"
            report(f"winning_jump at {percent}% men on {rules}, median", figures)
        target("undecided of 45,000", total, at_most=0)
    for kind in ("win", "defend", "force"):
        for hops in (None,) if kind == "force" else (None, 10):
            make = functools.partial(tactics.puzzles, kind, count=1000, hops=hops)
            target(f"seconds for 1,000 {kind} puzzles, hops={hops}", seconds(make), at_most=60)
