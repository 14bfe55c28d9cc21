"""Whether a folder tells a network from itself after a round of training. It needs PyTorch."""

import argparse
import copy
import itertools
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import phutball as pb
from phutball import players
from phutball.players import fingerprint
from phutball.players.kinds import traits
from timing import report, target

sys.path.append(str(Path(__file__).parents[1] / "examples"))

RULES = pb.Rules.parse("9x7")
ROUNDS = 100


def checkpoints() -> list[Any]:
    """The network after each of the last rounds of a run, where it changes least."""
    import alphazero

    kept, learn = [], alphazero.learn

    def learn_and_keep(net: Any, *arguments: Any) -> None:
        learn(net, *arguments)
        kept.append(copy.deepcopy(net))

    with (
        tempfile.TemporaryDirectory() as out,
        mock.patch.object(alphazero, "learn", learn_and_keep),
    ):
        sizes = {"width": 128, "blocks": 1}
        run = {"minutes": 7, "lessons": 0, "test_games": 2, "seed": 0, "out": Path(out)}
        alphazero.main(argparse.Namespace(rules=RULES, device="cpu", **sizes, **run))
    return kept[-ROUNDS - 1 :]


def player(kind: str, net: Any, noise: float = 0.0) -> players.Player:
    rng = np.random.default_rng(0)

    def evaluate(batch: players.Batch) -> tuple[Any, ...]:
        return tuple(part + rng.normal(0, noise, part.shape) for part in net.evaluate(batch))

    def best(batch: players.Batch) -> Any:
        return np.where(batch.action_masks, evaluate(batch)[0], -np.inf).argmax(axis=1)

    if kind == "Policy":
        return players.Policy(best, name="net", features="jumps", frame="ball")
    return players.Mcts(evaluate, simulations=4, name="net", features="jumps", frame="ball")


def is_accepted(one: players.Player, other: players.Player, out: Path) -> bool:
    pb.match(one, "greedy", games=20, rules=RULES, out=out, progress=False)
    try:
        pb.match(other, "greedy", games=22, rules=RULES, out=out, progress=False)
    except ValueError:
        return False
    return True


def main() -> None:
    nets = checkpoints()
    report("rounds compared", str(len(nets) - 1))
    for kind in ("Mcts", "Policy"):
        refused, accepted, distances = 0, 0, []
        for before, after in itertools.pairwise(nets):
            old, new = player(kind, before), player(kind, after)
            with tempfile.TemporaryDirectory() as out:
                refused += not is_accepted(old, new, Path(out, "trained"))
                accepted += is_accepted(old, player(kind, before, 1e-5), Path(out, "disturbed"))
            taken = (
                fingerprint.Fingerprint.take(traits(p).code, RULES, games=64, batch_size=64)
                for p in (old, new)
            )
            distances.append(fingerprint._distance(*(found.answers for found in taken)))
        target(f"{kind}: refused after a round, in %", 100 * refused / len(distances), at_least=100)
        target(f"{kind}: accepted with noise, in %", 100 * accepted / len(distances), at_least=99)
        report(f"{kind}: least change of a round", f"{min(distances):.4f}")
