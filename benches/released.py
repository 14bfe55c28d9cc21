"""The engine against that of the last release, at equal time. It builds that release in runs/."""

import dataclasses
import functools
import importlib.util
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import Any

import phutball as pb
from timed import RUNS, duel, engine_with
from timing import report, target

COMMIT = "23f9bf9"
FOLDER = RUNS / "released" / COMMIT
LEVELS = {18: 300, 19: 600, 20: 1200, 21: 2500, 22: 6000, 23: 16_000, 24: 50_000, 25: 1_200_000}
"""The nodes that its levels had."""
BUDGETS = [7000, 70_000]
"""Its nodes for about 3 ms and 30 ms a move."""
MATCHES = {
    # The score to reach, and the games at each budget.
    "19x15": (0.65, 200, 200),
    "13x11": (0.55, 200, 400),
    "25x25": (0.55, 200, 50),
    "19x15,must-continue": (0.55, 200, 80),
}


def build() -> None:
    if FOLDER.exists():
        return
    with tempfile.TemporaryDirectory() as source:
        subprocess.run(["git", "clone", "--quiet", RUNS.parent, source], check=True)
        subprocess.run(["git", "-C", source, "checkout", "--quiet", COMMIT], check=True)
        install = ["install", "--quiet", "--no-deps", "--target", str(FOLDER), source]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)


@functools.cache
def core() -> tuple[Any, Any]:
    """Its extension module, beside this build's, and its network."""
    (path,) = (FOLDER / "phutball").glob("_native*.so")
    spec = importlib.util.spec_from_file_location("released._native", path)
    native = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(native)
    return native, native.Network((FOLDER / "phutball" / "engine.network").read_bytes())


@dataclasses.dataclass(frozen=True)
class Released:
    nodes: int

    def __str__(self) -> str:
        return f"{COMMIT}:nodes={self.nodes}"

    def prepare(self, positions: list[pb.Position], seed: int) -> Callable[[], Any]:
        native, network = core()
        engine = native.Player.engine(network, None, self.nodes, None, 1, 0, 0)
        *earlier, last = (native.Position.parse(position.text) for position in positions)
        return functools.partial(engine.choose, last, seed, earlier)


def main() -> None:
    build()
    for rules, (goal, *counts) in MATCHES.items():
        for old, games in zip(map(Released, BUDGETS), counts, strict=True):
            result = duel(new := engine_with(1, old, rules), old, rules, games)
            report(f"{new} against {old} on {rules}", str(result))
            target("  its score", result.score, at_least=goal)
            target("  its time, over the other's", result.time_ratio, at_most=1)
