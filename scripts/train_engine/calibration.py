"""Making a network's values true to the results of its games.

Its targets are discounted and lean on its own earlier values, so it learns to understate a lead.
One factor on all its scores mends that, and leaves the order of positions as it is.
"""

from pathlib import Path

import numpy as np
import phutball as pb
from numpy.typing import NDArray
from phutball import _native, players

_FACTORS = np.geomspace(0.5, 4, 106)


def best_factor(values: NDArray[np.float32], results: NDArray[np.float32]) -> float:
    """The factor on the logits of `values` that brings them nearest to `results`."""
    logits = np.arctanh(values.clip(-0.9999, 0.9999))
    return float(min(_FACTORS, key=lambda k: np.square(np.tanh(k * logits) - results).mean()))


def calibrated(
    network: Path, folder: Path, games: int, nodes: int, seed: int, threads: int | None
) -> bytes:
    """The network's file, scaled to fit its own games on the standard board."""
    player = players.Engine(nodes=nodes, network=network)
    data = pb.selfplay(
        folder, games=games, player=player, opening=4, seed=seed, threads=threads, progress=False
    )
    turns = [(rows, ~rows.positions.is_jumping) for rows in data.batches(1 << 15)]
    values = np.concatenate([rows.search_values[begins] for rows, begins in turns])
    results = np.concatenate([rows.values[begins] for rows, begins in turns])
    return _native.Network(network.read_bytes()).scaled(best_factor(values, results)).to_bytes()
