"""Prints the speed groups, or the groups that are named. docs/benchmarks.md has the method."""

import subprocess
import sys
from pathlib import Path

SPEED = [
    "core", "environments", "positions", "selfplay", "datasets", "tactics", "nodes", "search",
    "actor", "training", "browsing",
]  # fmt: skip
LONG = [
    "proofs", "solved", "review", "engine", "strength", "learned", "duels", "ladder", "rungs",
    "ratings", "levels", "boards", "planes", "learning", "cluster", "sameness",
    "checkpoints", "scores", "methods", "released", "calibration",
]  # fmt: skip

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - {*SPEED, *LONG}:
        sys.exit(f"unknown groups {sorted(unknown)}; choose from {SPEED + LONG}")
    for group in sys.argv[1:] or SPEED:
        print(group, flush=True)
        # A process each, so that one group's threads and heap cannot slow the next.
        command = [sys.executable, "-c", f"import {group}; {group}.main()"]
        if (Path(__file__).parent / f"{group}.rs").exists():
            command = ["cargo", "bench", "--quiet", "--locked", "--bench", group]
        subprocess.run(command, cwd=Path(__file__).parent, check=True)
