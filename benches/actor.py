"""How busy self-play keeps an evaluator, and how few rows it asks for."""

import time

import numpy as np
import phutball as pb
from phutball import players
from search import prepared
from timing import report, seconds, side_by_side, target

BATCH = 1024


class Sleeper:
    """It takes a millisecond for 1,024 rows, in which the cores are free, as with a GPU."""

    seconds = 0.0

    def __call__(self, batch: players.Batch) -> tuple[np.ndarray, np.ndarray]:
        began = time.perf_counter()
        time.sleep(len(batch) / 1024 / 1000)
        answer = prepared(batch)
        self.seconds += time.perf_counter() - began
        return answer


class Sharp:
    """Its answers are arbitrary, but depend on the position alone, and a few actions lead."""

    def __init__(self) -> None:
        rng, rules = np.random.default_rng(0), pb.Rules()
        # As a trained network's do, its favourites stay much the same when one man is added.
        self.weights = rng.standard_normal((3 * rules.rows * rules.cols, 16), np.float32)
        self.head = rng.standard_normal((16, rules.num_actions + 1), np.float32) / 4
        self.rows = self.full = self.calls = 0

    def __call__(self, batch: players.Batch) -> tuple[np.ndarray, np.ndarray]:
        self.rows, self.calls = self.rows + len(batch), self.calls + 1
        padding = (~batch.observations[:, 0].any(axis=(1, 2))).sum()
        self.full += len(batch) == BATCH and padding == 0
        numbers = batch.observations.reshape(len(batch), -1) @ self.weights @ self.head
        return numbers[:, 1:], np.tanh(numbers[:, 0] / 20)


def share_of_wall_time() -> None:
    sleeper = Sleeper()
    player = players.Mcts(sleeper, simulations=32, version="prepared")
    options = {"opening": 4, "max_turns": 40, "batch_size": BATCH, "progress": False}
    actor = pb.Actor(player, **options)
    plays = {
        "an actor": lambda: actor.play(1024),
        "a job": lambda: pb.selfplay(games=8192, player=player, **options),
    }

    def share(name: str) -> float:
        sleeper.seconds = 0.0
        wall = seconds(plays[name])
        return sleeper.seconds / wall

    shares = side_by_side({name: lambda name=name: share(name) for name in plays}, rounds=3)
    for name, found in shares.items():
        target(f"share of wall time in the evaluator, {name}", found, at_least=0.9)


def rows_for_an_action() -> None:
    network = Sharp()
    options = {"opening": 4, "batch_size": 1, "max_turns": 200, "progress": False}
    player = players.Mcts(network, simulations=32, version="sharp")
    actions = sum(map(len, pb.selfplay(games=100, player=player, **options).batches(BATCH)))
    target("rows for an action at 32 simulations", network.rows / actions, at_most=26)


def full_batches() -> None:
    """Padding is the empty board, which no game with so many men at its start comes to."""
    network = Sharp()
    actor = pb.Actor(opening=20, max_turns=30, batch_size=BATCH, progress=False)
    for call in range(20):
        actor.player = players.Mcts(network, simulations=8, name=str(call))
        actor.play(512)
    report("batches in 20 calls of an actor", f"{network.calls:,}")
    target("the share of them that is full", network.full / network.calls, at_least=1)


def main() -> None:
    share_of_wall_time()
    rows_for_an_action()
    full_batches()
