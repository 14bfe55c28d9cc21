"""Make a network for `players.Engine`, by rounds of self-play.

python scripts/train_engine --out runs/engine

Run the same command again to go on where it stopped. By default, each round has these steps:

1. Play. The best network so far plays 4,000 games against itself. The boards have 5 to 25 rows, a
   quarter of the games are under must-continue, and they begin with up to a quarter of the points
   taken. One move in 17 is a lesser one from the network's ranking. Without `--start`, AlphaBeta
   plays the first round, and the nodes for a move grow from 300 to 1,200.
2. Learn. The network learns from the last 15 million positions, half of them mirrored. A position's
   target is its search's value, mixed with 0.85 of the next turn's target and discounted by 0.997,
   unless the next move was not the search's. The target for the moves is the one that was played.
3. Gate. A running average of the weights meets the best network in a match of 200 games on 19x15.
   It takes that one's place unless it scores less than half.

After the last round, the best network is calibrated, as calibration.py describes.
"""

import argparse
import contextlib
import csv
import io
import json
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import games
import lessons
import numpy as np
import phutball as pb
from calibration import calibrated, uncalibrated
from phutball import _native, players
from phutball._support.files import write_atomically
from phutball._support.networks import Weights


class Trainer:
    def __init__(self, args: argparse.Namespace) -> None:
        self.start = args.start and Weights.load(args.start).core
        self.args, self.window = args, _native.Lessons(args.window)
        self.start_copy: Path = args.out / "uncalibrated.network"
        self.learner = _native.Learner(self.start, args.seed)
        # The share of the time that had gone when the round under way was planned. It is stored so
        # that a round which was cut off goes on with the same games, even if --minutes has changed.
        self.progress = 0.0
        self.curve: list[dict[str, Any]] = []

    @property
    def best(self) -> Path | None:
        """The last network that passed the gate, or else the one to start from."""
        kept = [self.network(row["round"]) for row in self.curve if row["kept"]]
        return kept[-1] if kept else self.start and self.start_copy

    @property
    def minutes(self) -> float:
        """The time that the finished rounds took."""
        parts = ("play_seconds", "learn_seconds", "match_seconds")
        return sum(row[part] for row in self.curve for part in parts) / 60

    def network(self, round_: int) -> Path:
        return self.args.out / f"{round_:03}" / "engine.network"

    def run(self) -> None:
        self.resume()
        if self.start:  # Its games must be labelled on the scale that the learner has.
            self.args.out.mkdir(parents=True, exist_ok=True)
            write_atomically(self.start_copy, uncalibrated(self.start))
        while not self.curve or self.minutes < self.args.minutes:
            self.curve.append(self.round(len(self.curve)))
            self.progress = self.minutes / max(self.args.minutes, self.minutes, 1e-9)
            self.save()
            print(
                "  ".join(f"{name} {value}" for name, value in self.curve[-1].items()), flush=True
            )
        self.finish()

    def round(self, number: int) -> dict[str, Any]:
        args, progress, began = self.args, self.progress, time.monotonic()
        # Deeper searches teach more once the network has learned what shallow ones can teach.
        nodes = args.nodes if args.start else round(args.nodes * 4 ** (progress - 1))
        player = (
            games.Explorer(nodes=nodes, network=self.best)
            if self.best
            else players.AlphaBeta(nodes=nodes, noise=0.05)
        )
        folder, seed = self.network(number).parent, args.seed << 32 | number
        new = lessons.add(self.window, games.play(folder, player, args.games, seed, args.threads))
        played = time.monotonic()
        rate = args.learning_rate * (0.03 + 0.97 * (1 + math.cos(math.pi * progress)) / 2)
        steps = math.ceil(args.reuse * new / args.batch_size)
        value_loss, policy_loss = self.learner.learn(
            self.window, steps, args.batch_size, rate, seed, args.threads
        )
        write_atomically(self.network(number), self.learner.network().to_bytes())
        learned = time.monotonic()
        elo = self.gate(self.network(number), seed)
        return {
            "round": number,
            "nodes": nodes,
            "positions": new,
            "value_loss": round(value_loss, 4),
            "policy_loss": round(policy_loss, 3),
            "elo": round(elo),
            "kept": int(not self.best or elo >= 0),
            "play_seconds": round(played - began, 1),
            "learn_seconds": round(learned - played, 1),
            "match_seconds": round(time.monotonic() - learned, 1),
        }

    def gate(self, network: Path, seed: int) -> float:
        """Its lead over the best so far, or over the classic engine if it is the first."""
        nodes, threads = max(self.args.nodes // 4, 1), self.args.threads
        new = players.Engine(nodes=nodes, network=network)
        old = (
            players.Engine(nodes=nodes, network=self.best)
            if self.best
            else f"alphabeta:nodes={nodes}"
        )
        options = {"games": self.args.match_games, "max_turns": 400, "seed": seed}
        return pb.match(new, old, threads=threads, progress=False, **options).elo

    def save(self) -> None:
        numbers, steps = self.learner.state()
        notes = json.dumps({"steps": steps, "progress": self.progress, "curve": self.curve})
        np.savez(file := io.BytesIO(), numbers=numbers, notes=notes)
        write_atomically(self.args.out / "checkpoint.npz", file.getvalue())
        table = csv.DictWriter(text := io.StringIO(), self.curve[0], lineterminator="\n")
        table.writeheader()
        table.writerows(self.curve)
        write_atomically(self.args.out / "curve.csv", text.getvalue().encode())
        self.publish(Weights.load(self.best).file)

    def finish(self) -> None:
        args, best = self.args, Weights.load(self.best)
        folder = args.out / "calibration" / best.digest
        self.publish(calibrated(best.core, folder, args.games, args.nodes, args.seed, args.threads))

    def publish(self, network: bytes) -> None:
        write_atomically(self.args.out / "engine.network", network)

    def resume(self) -> None:
        if (self.args.out / "checkpoint.pt").exists():
            raise ValueError(
                f"{self.args.out} is a run for a network of version 1; go on in another folder, "
                f"with --start {self.args.out / 'engine.network'}"
            )
        if not (path := self.args.out / "checkpoint.npz").exists():
            return
        with np.load(path) as saved:
            notes = json.loads(str(saved["notes"]))
            self.learner.restore(saved["numbers"], notes["steps"])
        self.progress, self.curve = notes["progress"], notes["curve"]
        since = np.cumsum([row["positions"] for row in reversed(self.curve)])
        for row in self.curve[-1 - int(np.searchsorted(since, self.args.window)) :]:
            folders = sorted(self.network(row["round"]).parent.glob("*/"))
            lessons.add(self.window, map(pb.Dataset, folders))


def checked(
    kind: Callable[[str], Any], wanted: str, holds: Callable[[Any], bool]
) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        with contextlib.suppress(ValueError):
            if holds(value := kind(text)):
                return value
        raise argparse.ArgumentTypeError(f"must be {wanted}, not {text}")

    return read


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        "train_engine",
        description=__doc__.splitlines()[0],
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    positive = checked(int, "a whole number above 0", lambda value: value > 0)
    even = checked(int, "an even number above 0", lambda value: value > 0 and value % 2 == 0)
    amount = checked(float, "a number, at least 0", lambda value: 0 <= value < math.inf)
    add = parser.add_argument
    add("--out", type=Path, default="runs/engine", help="the folder for games and networks")
    add("--start", type=Path, help="a network to begin with, in place of random weights")
    add("--minutes", type=amount, default=120, help="in all; the learning rate falls over them")
    add("--games", type=positive, default=4000, help="of self-play in a round")
    add("--nodes", type=positive, default=1200, help="for a move")
    add("--window", type=positive, default=15_000_000, help="positions kept, of 170 bytes each")
    add("--reuse", type=amount, default=14, help="lessons learned for each new position")
    add("--batch-size", type=positive, default=4096, help="lessons for a step")
    add("--learning-rate", type=amount, default=3e-3, help="in the first round")
    add("--match-games", type=even, default=200, help="to gate a round")
    add("--threads", type=positive, help="by default, one for each core")
    add(
        "--seed",
        type=checked(int, "from 0 to 2**31", lambda value: 0 <= value <= 2**31),
        default=0,
        help="of the games and the first weights",
    )
    try:
        Trainer(parser.parse_args()).run()
    except (ValueError, OSError, MemoryError) as error:
        parser.exit(1, f"Error: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "Interrupted. The same command goes on from here.\n")
