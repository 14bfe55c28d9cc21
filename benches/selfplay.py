"""Self-play into Parquet: its speed, its size on disk and its memory."""

import tempfile
import time
from pathlib import Path

import phutball as pb
from environments import GAMES, stepper
from timing import peak_megabytes, report, side_by_side, target


def played(player: str, threads: int, games: int = 100_000) -> tuple[float, float]:
    """The seconds and the bytes that an action takes, writing included."""
    with tempfile.TemporaryDirectory() as out:
        began = time.perf_counter()
        data = pb.selfplay(out, games=games, player=player, threads=threads, progress=False)
        elapsed = time.perf_counter() - began
        actions = len(data.table()["actions"].combine_chunks().flatten())
        return elapsed / actions, sum(f.stat().st_size for f in Path(out).iterdir()) / actions


def memory(games: int) -> float:
    return peak_megabytes(
        "import tempfile, phutball as pb\n"
        "with tempfile.TemporaryDirectory() as out:\n"
        f"    pb.selfplay(out, games={games}, player='random', progress=False)"
    )


def main() -> None:
    times = side_by_side(
        {
            "step": stepper(),
            "one": lambda: played("random", 1)[0],
            "two": lambda: played("random", 2)[0],
            "greedy one": lambda: played("greedy", 1)[0],
            "greedy two": lambda: played("greedy", 2)[0],
        },
        rounds=5,
    )
    report("random, one thread, actions a second", f"{1 / times['one']:,.0f}")
    target("as a share of the vector step's", times["step"] / GAMES / times["one"], at_least=0.5)
    target("random, two threads / one", times["one"] / times["two"], at_least=1.7)
    report("greedy, one thread, actions a second", f"{1 / times['greedy one']:,.0f}")
    target("greedy, two threads / one", times["greedy one"] / times["greedy two"], at_least=1.7)
    for player in ("random", "greedy"):
        target(f"{player}, bytes an action", played(player, 2)[1], at_most=2)
    small, large = memory(100_000), memory(1_000_000)
    report("peak memory at 100,000 and 1,000,000 games", f"{small:.0f} and {large:.0f} MB")
    target("their ratio", large / small, at_most=1.2)
