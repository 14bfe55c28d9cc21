"""The engine's `value` against the results of its own games.

A game's positions share one result, so a bin's interval comes from the variance between games.
A side resigns when it announces its loss, so the outer bins lack most of their easiest turns.
The games are kept in runs/calibration, so a run that was stopped goes on where it was.
"""

import numpy as np
import phutball as pb
from phutball.players import Engine
from timed import kept
from timing import report, target

GAMES = {
    # At 1,000 and at 20,000 nodes. Few of a small board's games are in doubt for long.
    "9x7": (100_000, 80_000),
    "11x7": (20_000, 10_000),
    "19x15": (2000, 800),
    "25x25": (1200, 400),
}
SEED = 2029
"""Not that of any games by which the calibration was fitted, or its terms were chosen."""


def gaps(data: pb.Dataset) -> list[tuple[float, float]]:
    """For each of ten bins, the mean result less the mean value, and half of its 95% interval."""
    errors, counts = np.zeros((2, len(data), 10))
    for rows in data.batches(1 << 15):
        kept = ~rows.positions.is_jumping & ~rows.truncated
        values = rows.search_values[kept]
        cells = rows.games[kept], np.minimum((values + 1) * 5, 9).astype(int)
        np.add.at(errors, cells, rows.values[kept] - values)
        np.add.at(counts, cells, 1)
    totals = np.maximum(counts.sum(axis=0), 1)
    means = errors.sum(axis=0) / totals
    margins = 1.96 * np.linalg.norm(errors - means * counts, axis=0) / totals
    return list(zip(means, margins, strict=True))


def main() -> None:
    folder = kept("calibration")
    for rules, counts in GAMES.items():
        for nodes, games in zip((1000, 20_000), counts, strict=True):
            options = {"games": games, "rules": rules, "opening": 4, "resign": 1, "seed": SEED}
            out = folder / f"{rules}-{nodes}"
            found = gaps(pb.selfplay(out, player=Engine(nodes=nodes), progress=False, **options))
            words = " ".join(f"{gap:+.2f}±{margin:.2f}" for gap, margin in found)
            report(f"results less values on {rules} at {nodes:,} nodes", words)
            largest = max(abs(gap) for gap, _ in found)
            target(f"  the largest, in {games:,} games", largest, at_most=0.1)
