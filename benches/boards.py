"""`rate` of real rungs, on boards whose ladders are not published."""

import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import phutball as pb
from timing import report, target

BOARDS = ["5x5", "7x7", "19x5", "25x25"]
LEVELS = [2, 5, 8, 10, 11, 13, 14]
RUNS = 30


def rated(rules: str, level: int, seed: int) -> tuple[bool, float, float]:
    """Whether the interval holds the level, its width, and the seconds that it took."""
    began = time.perf_counter()
    found = pb.rate(f"level:{level}", rules=rules, seed=seed, threads=1, progress=False)
    low, high = found.level_low, found.level_high
    return low <= level <= high, high - low, time.perf_counter() - began


def main() -> None:
    with ProcessPoolExecutor() as pool:
        for rules in BOARDS:
            jobs = [(rules, level, RUNS * level + run) for level in LEVELS for run in range(RUNS)]
            held, widths, seconds = np.array(list(pool.map(rated, *zip(*jobs, strict=True)))).T
            target(f"{rules}: coverage in %", 100 * held.mean(), at_least=90)
            by_level = held.reshape(len(LEVELS), RUNS).sum(axis=1)
            report(f"  of {RUNS} runs at levels {LEVELS}", " ".join(f"{n:.0f}" for n in by_level))
            report("  median width in levels", f"{np.median(widths):.2f}")
            report("  median and most seconds", f"{np.median(seconds):.1f}, {seconds.max():.1f}")
