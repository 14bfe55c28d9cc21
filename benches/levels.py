"""`rate` of each yardstick rung, disguised as a user's function. A run that was stopped resumes."""

import json
import random
import shutil
from concurrent.futures import Executor, ProcessPoolExecutor
from pathlib import Path

import phutball as pb
from ladder import YARDSTICKS
from phutball import players
from timing import report, target

RUNS = 10
UNFINISHED = Path(__file__).parents[1] / "runs" / "levels"


def rate_in_disguise(level: int, seed: int) -> tuple[float, int, bool]:
    """The error in levels, the games played, and whether the interval holds the true level."""
    rung, seeds = players.parse(f"level:{level}"), random.Random(seed)
    disguised = players.Function(lambda position: rung.choose(position, seed=seeds.getrandbits(63)))
    found = pb.rate(disguised, seed=seed, threads=1, progress=False)
    return abs(found.level - level), len(found.data), found.level_low <= level <= found.level_high


def runs_of(level: int, pool: Executor) -> list[tuple[float, int, bool]]:
    file = UNFINISHED / f"{level}.json"
    if not file.exists():
        runs = pool.map(rate_in_disguise, [level] * RUNS, range(RUNS * level, RUNS * (level + 1)))
        file.write_text(json.dumps(list(runs)))
    return [tuple(run) for run in json.loads(file.read_text())]


def main() -> None:
    UNFINISHED.mkdir(parents=True, exist_ok=True)
    everything = []
    with ProcessPoolExecutor() as pool:
        for level in range(1, YARDSTICKS + 1):
            runs = runs_of(level, pool)
            near = sum(error <= 1 for error, _, _ in runs) / RUNS
            target(f"level {level}: share of runs within one level", near, at_least=0.9)
            everything += runs
    errors, games, covered = zip(*everything, strict=True)
    target("most games", max(games), at_most=400)
    report("mean games", f"{sum(games) / len(games):.0f}")
    report("largest error in levels", f"{max(errors):.2f}")
    report("intervals that hold the true level", f"{sum(covered) / len(covered):.2f}")
    shutil.rmtree(UNFINISHED)
