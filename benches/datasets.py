"""Views of a dataset beside the whole, the table of moves, and single games."""

import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import phutball as pb
from timing import peak_megabytes, report, seconds, side_by_side, target

VIEWS = {
    "whole": "data",
    "slice": "data[len(data) // 7 : -len(data) // 7]",
    "split, the 95%": "data.split(0.05)[0]",
    "split, the 5%": "data.split(0.05)[1]",
    "concat": "pb.Dataset.concat([data[len(data) // 2 :], data[: len(data) // 2]])",
}


def rate(data: pb.Dataset) -> Callable[[], float]:
    """Rows a second."""

    def run() -> float:
        rows: list[int] = []
        elapsed = seconds(
            lambda: rows.extend(map(len, data.batches(512, shuffle=True, mirror=True)))
        )
        return sum(rows) / elapsed

    return run


def views(data: pb.Dataset) -> None:
    names = {"pb": pb, "data": data}
    rates = side_by_side({name: rate(eval(code, names)) for name, code in VIEWS.items()}, rounds=5)
    whole = rates.pop("whole")
    report("batches of the whole, rows a second", f"{whole:,.0f}")
    for name, rows in rates.items():
        target(f"{name} / whole", rows / whole, at_least=0.8)


def memory(folder: Path) -> None:
    """Both datasets are larger than a pool of the shuffle, though their 5% are not."""
    for games in (200_000, 900_000):
        pb.selfplay(folder / str(games), games=games, progress=False)
    for name, code in VIEWS.items():
        if name.endswith("the 5%"):
            continue
        drain = f"for _ in ({code}).batches(512, shuffle=True, mirror=True): pass"
        small, large = (
            peak_megabytes(f"import phutball as pb\ndata = pb.Dataset({str(path)!r})\n{drain}")
            for path in sorted(folder.iterdir())
        )
        target(f"memory of {name}, {small:.0f} then {large:.0f} MB", large / small, at_most=1.2)


def moves(data: pb.Dataset) -> None:
    def replay() -> list[str]:
        return [str(move) for game in data for move in game.moves]

    assert data.moves()["move"].to_pylist() == replay()
    times = side_by_side({"ours": lambda: seconds(data.moves), "loop": lambda: seconds(replay)}, 3)
    report("moves, turns a second", f"{len(data.moves()) / times['ours']:,.0f}")
    target("times a Python replay", times["loop"] / times["ours"], at_least=10)


def single_games(folder: Path) -> None:
    for games in (40_000, 400_000):
        pb.selfplay(folder, games=games, player="random", progress=False)
        data, indices = pb.Dataset(folder), random.Random(0).sample(range(games), 200)
        elapsed = seconds(lambda data=data, indices=indices: [data[index] for index in indices])
        target(f"ms for a game drawn from {games:,} random ones", elapsed * 5, at_most=2)


def main() -> None:
    with tempfile.TemporaryDirectory() as out:
        data = pb.selfplay(out, games=16_000, player="level:13", opening=4, progress=False)
        views(data)
        moves(data[:5000])
    for part in (memory, single_games):
        with tempfile.TemporaryDirectory() as out:
            part(Path(out))
