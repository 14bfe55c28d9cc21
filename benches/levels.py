"""`rate` of each rung, disguised as a user's function."""

import random
from concurrent.futures import ProcessPoolExecutor

import phutball as pb
from phutball import players
from timing import report, target

RUNS = 10


def rate_in_disguise(level: int, seed: int) -> tuple[float, int, bool]:
    """The error in levels, the games played, and whether the interval holds the true level."""
    rung, seeds = players.parse(f"level:{level}"), random.Random(seed)
    disguised = players.Function(lambda position: rung.choose(position, seed=seeds.getrandbits(63)))
    found = pb.rate(disguised, seed=seed, threads=1, progress=False)
    return abs(found.level - level), len(found.data), found.level_low <= level <= found.level_high


def main() -> None:
    everything = []
    with ProcessPoolExecutor() as pool:
        for level in players._LADDER:
            runs = list(
                pool.map(rate_in_disguise, [level] * RUNS, range(RUNS * level, RUNS * (level + 1)))
            )
            near = sum(error <= 1 for error, _, _ in runs) / RUNS
            target(f"level {level}: share of runs within one level", near, at_least=0.9)
            everything += runs
    errors, games, covered = zip(*everything, strict=True)
    target("most games", max(games), at_most=400)
    report("mean games", f"{sum(games) / len(games):.0f}")
    report("largest error in levels", f"{max(errors):.2f}")
    report("intervals that hold the true level", f"{sum(covered) / len(covered):.2f}")
