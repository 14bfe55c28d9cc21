"""Prints the benchmarks: all of them, or the groups named. docs/benchmarks.md has the method."""

import subprocess
import sys
from pathlib import Path

GROUPS = [
    "core",
    "environments",
    "positions",
    "selfplay",
    "datasets",
    "tactics",
    "proofs",
    "solved",
    "review",
    "engine",
    "strength",
    "learned",
    "duels",
    "ladder",
    "rungs",
    "ratings",
    "levels",
    "boards",
    "search",
    "training",
    "planes",
    "cluster",
]
ON_REQUEST = ["sameness"]
"""It needs PyTorch."""

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - {*GROUPS, *ON_REQUEST}:
        sys.exit(f"unknown groups {sorted(unknown)}; choose from {GROUPS + ON_REQUEST}")
    for group in sys.argv[1:] or GROUPS:
        print(group, flush=True)
        # A process each, so that one group's threads and heap cannot slow the next.
        command = [sys.executable, "-c", f"import {group}; {group}.main()"]
        if (Path(__file__).parent / f"{group}.rs").exists():
            command = ["cargo", "bench", "--quiet", "--locked", "--bench", group]
        subprocess.run(command, cwd=Path(__file__).parent, check=True)
