"""Making a network's values true to the results of its games.

Its targets are discounted and lean on its own earlier values, so it learns to misjudge a lead, and
by more on some boards than on others. So it plays itself on boards of many sizes, at budgets from a
16th to 16 times that of its training. The coefficients of src/engine/learned/calibration.rs are
then those under which the results are likeliest. They leave its moves as they are.
"""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import phutball as pb
from numpy.typing import NDArray
from phutball import _native, players

BOARDS = ["7x7", "9x7", "11x7", "13x11", "15x5", "15x15", "19x15", "25x25", "25x7"]
BOARDS += [f"{board},must-continue" for board in ("9x9", "13x9", "19x15")]
BUDGETS = [1 / 16, 1 / 4, 1, 4, 16]
_PRIOR = 20
"""Holds a coefficient near 0 unless the games say otherwise."""

Floats = NDArray[np.float64]


def fit(terms: Floats, scores: Floats, wins: Floats, counts: Floats) -> Floats:
    """The likeliest coefficients, if each score's mover had so many `wins` in so many games."""
    coefficients = np.zeros(terms.shape[1])
    for _ in range(200):  # Fisher scoring, in steps that are too short to overshoot.
        logits = scores * np.exp(terms @ coefficients)
        chances, slopes = (1 + np.tanh(logits / 2)) / 2, terms * logits[:, None]
        information = slopes.T * (counts * chances * (1 - chances)) @ slopes
        gradient = slopes.T @ (wins - counts * chances) - _PRIOR * coefficients
        step = np.linalg.solve(information + _PRIOR * np.eye(len(coefficients)), gradient)
        if (longest := np.abs(step).max()) < 1e-4:
            break
        coefficients += step / max(2, 5 * longest)
    return coefficients


def tally(data: pb.Dataset, nodes: int) -> tuple[Floats, Floats, Floats, Floats]:
    """What `fit` takes, for the turns of finished games that did not announce their end.

    The turns of a game share one result. So the longer games stay in doubt, the less a turn counts,
    or else a few games on a large board would outweigh thousands on a small one.
    """
    scores, wins = [], []
    for rows in data.batches(1 << 15):
        kept = ~rows.positions.is_jumping & ~rows.truncated & (np.abs(rows.search_values) < 1)
        scores.append((2 * np.arctanh(rows.search_values[kept].astype(float))).round(2))
        wins.append(rows.values[kept] > 0)
    distinct, which = np.unique(np.concatenate(scores), return_inverse=True)
    terms = [_native.Network.calibration_terms(data.rules, nodes, score) for score in distinct]
    counts = np.bincount(which).astype(float)
    turns_in_doubt = counts @ (1 - np.tanh(distinct / 2) ** 2) / len(data)
    weight = 1 / (1 + turns_in_doubt / 2)
    won = np.bincount(which, np.concatenate(wins))
    return np.array(terms), distinct, weight * won, weight * counts


def play(
    network: Path, folder: Path, games: int, nodes: int, seed: int, threads: int | None
) -> Iterator[tuple[pb.Dataset, int]]:
    """A short game or a small budget gets more games. `games` are those of a round.

    A side resigns when it announces its loss, since the turns that follow are of no use.
    """
    for board, share in itertools.product(BOARDS, BUDGETS):
        budget, shortness = math.ceil(share * nodes), 19 / pb.Rules.parse(board).rows
        data = pb.selfplay(
            folder / f"{board}-{budget}",
            games=math.ceil(games / 32 * max(shortness**5, 2) / math.sqrt(share)),
            player=players.Engine(nodes=budget, network=network),
            rules=board,
            opening=4,
            resign=1,
            seed=seed,
            threads=threads,
            progress=False,
        )
        yield data, budget


def uncalibrated(network: _native.Network) -> bytes:
    """The file of a network whose scores are as it learned them."""
    return network.calibrated([0] * _native.Network.TERMS).to_bytes()


def calibrated(
    network: _native.Network, folder: Path, games: int, nodes: int, seed: int, threads: int | None
) -> bytes:
    """The network's file, with the coefficients that fit its games."""
    folder.mkdir(parents=True, exist_ok=True)
    plain = folder / "uncalibrated.network"
    plain.write_bytes(uncalibrated(network))
    tallies = [tally(*each) for each in play(plain, folder, games, nodes, seed, threads)]
    parts = zip(*(each for each in tallies if len(each[0])), strict=True)
    return network.calibrated(fit(*map(np.concatenate, parts)).tolist()).to_bytes()
