"""Training batches beside a copy of their arrays."""

import tempfile
import time

import phutball as pb
from phutball import players
from search import prepared
from timing import peak_megabytes, report, seconds, side_by_side, target


def batches_over_copy(data: pb.Dataset) -> float:
    arrays = list(vars(next(data.batches(512))).values())[:6]
    count = sum(1 for _ in data.batches(512))

    def replay() -> float:
        began = time.perf_counter()
        for _batch in data.batches(512, shuffle=True, mirror=True):
            pass
        return time.perf_counter() - began

    def copy() -> None:
        for _ in range(count):
            _batch = [array.copy() for array in arrays]

    times = side_by_side({"replay": replay, "copy": lambda: seconds(copy)}, rounds=3)
    report("rows a second", f"{512 * count / times['replay']:,.0f}")
    return times["replay"] / times["copy"]


def memory(games: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        pb.selfplay(out, games=games, progress=False)
        batches = f"pb.Dataset({out!r}).batches(512, shuffle=True, mirror=True)"
        return peak_megabytes(f"import phutball as pb\nfor _ in {batches}: pass")


def main() -> None:
    sources = {
        "no policies (Greedy)": {"games": 40_000},
        "the engine's sharp policies": {"games": 24_000, "player": "mcts:simulations=16"},
        "a network's broad policies": {
            "games": 4096,
            "batch_size": 256,
            "player": players.Mcts(prepared, simulations=4, version="prepared"),
        },
    }
    for name, options in sources.items():
        with tempfile.TemporaryDirectory() as out:
            ratio = batches_over_copy(pb.selfplay(out, progress=False, **options))
            target(f"batches / copy, {name}", ratio, at_most=6.5 if "broad" in name else 4)
    small, large = memory(200_000), memory(1_000_000)
    report("batches' peak memory at 200,000 and 1,000,000 games", f"{small:.0f} and {large:.0f} MB")
    target("their ratio", large / small, at_most=1.2)
