"""Make a network for `players.Engine` from nothing, by rounds of self-play.

python scripts/train_engine --out runs/engine

Run the same command again to go on where it stopped. By default, each round has these steps:

1. Play. The best network so far plays 4,000 games against itself. In the first round AlphaBeta
   stands in for it. The boards have 5 to 25 rows, a quarter of the games are under must-continue,
   and they begin with up to a quarter of the points taken. One move in twelve is a lesser one from
   the network's ranking. The nodes for a move grow from 400 to 1,600.
2. Learn. The network learns from the last 2 million positions, half of them mirrored. A position's
   target is its search's value, mixed with 0.85 of the next turn's target and discounted by 0.997,
   unless the next move was not the search's. The target for the moves is the one that was played.
3. Gate. A running average of the weights meets the best network in a match of 200 games on 19x15.
   It takes that one's place unless it scores less than half.

Those targets teach it to understate a lead. So after the last round, the best network plays 500
games on 19x15 at 6,400 nodes, and all its scores are multiplied by the one factor that best fits
their results.
"""

import argparse
import contextlib
import csv
import io
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import games
import numpy as np
import phutball as pb
import torch
from calibration import calibrated
from model import Model
from phutball import players
from phutball._support.files import write_atomically
from window import Window

POLICY_WEIGHT = 0.06
WEIGHT_DECAY = 0.02
AVERAGE_STEPS = 200
"""The network that plays is a running average of the weights, over about so many steps."""


class Trainer:
    def __init__(self, args: argparse.Namespace) -> None:
        torch.manual_seed(args.seed)
        torch.set_float32_matmul_precision("high")
        self.args, self.window = args, Window(args.window)
        self.model = Model().to(args.device)
        self.average = Model().to(args.device).requires_grad_(False)
        self.optimiser = torch.optim.AdamW(
            self.model.parameters(), weight_decay=WEIGHT_DECAY, fused=True
        )
        self.steps = 0
        # The share of the time that had gone when the round under way was planned. It is stored so
        # that a round which was cut off goes on with the same games, even if --minutes has changed.
        self.progress = 0.0
        self.curve: list[dict[str, Any]] = []

    @property
    def best(self) -> Path:
        """The last network that passed the gate. That of the first round always does."""
        return self.network(max(row["round"] for row in self.curve if row["kept"]))

    @property
    def minutes(self) -> float:
        """The time that the finished rounds took."""
        parts = ("play_seconds", "learn_seconds", "match_seconds")
        return sum(row[part] for row in self.curve for part in parts) / 60

    def network(self, round_: int) -> Path:
        return self.args.out / f"{round_:03}" / "engine.network"

    def run(self) -> None:
        self.resume()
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
        nodes = round(args.nodes * 4 ** (progress - 1))
        player = (
            games.Explorer(nodes=nodes, network=self.best)
            if self.curve
            else players.AlphaBeta(nodes=nodes, noise=0.05)
        )
        folder, seed = self.network(number).parent, args.seed << 32 | number
        new = self.window.add(list(games.play(folder, player, args.games, seed, args.threads)))
        played = time.monotonic()
        rate = args.learning_rate * (0.03 + 0.97 * (1 + math.cos(math.pi * progress)) / 2)
        steps = math.ceil(args.reuse * new / args.batch_size)
        value_loss, policy_loss = self.learn(steps, rate, np.random.default_rng(seed))
        write_atomically(self.network(number), self.average.to_bytes())
        learned = time.monotonic()
        elo = self.gate(self.network(number), seed)
        return {
            "round": number,
            "nodes": nodes,
            "positions": new,
            "value_loss": round(value_loss, 4),
            "policy_loss": round(policy_loss, 3),
            "elo": round(elo),
            "kept": int(not self.curve or elo >= 0),
            "play_seconds": round(played - began, 1),
            "learn_seconds": round(learned - played, 1),
            "match_seconds": round(time.monotonic() - learned, 1),
        }

    def learn(self, steps: int, rate: float, rng: np.random.Generator) -> list[float]:
        """Returns the mean squared error of the values, and the mean surprise at the best move."""
        totals = torch.zeros(2, device=self.args.device)
        for _ in range(steps):
            self.steps += 1
            self.optimiser.param_groups[0]["lr"] = rate * min(self.steps / 20, 1)
            inputs, values = self.window.draw(self.args.batch_size, rng, self.args.threads)
            wins, surprises = self.model(inputs)
            targets = torch.from_numpy(values).to(self.args.device)
            value_loss = torch.nn.functional.binary_cross_entropy_with_logits(
                wins, (targets + 1) / 2
            )
            self.optimiser.zero_grad()
            (value_loss + POLICY_WEIGHT * surprises.mean()).backward()
            self.optimiser.step()
            self.model.clip()
            with torch.no_grad():
                share = max(1 / AVERAGE_STEPS, min(10 / self.steps, 1))
                for mean, weights in zip(
                    self.average.parameters(), self.model.parameters(), strict=True
                ):
                    mean.lerp_(weights, share)
                totals += torch.stack(
                    [((wins / 2).tanh() - targets).square().mean(), surprises.mean()]
                )
        return (totals / max(steps, 1)).tolist()

    def gate(self, network: Path, seed: int) -> float:
        """Its lead over the best so far, or over the classic engine if it is the first."""
        nodes, threads = max(self.args.nodes // 4, 1), self.args.threads
        new = players.Engine(nodes=nodes, network=network)
        old = (
            players.Engine(nodes=nodes, network=self.best)
            if self.curve
            else f"alphabeta:nodes={nodes}"
        )
        options = {"games": self.args.match_games, "max_turns": 400, "seed": seed}
        return pb.match(new, old, threads=threads, progress=False, **options).elo

    def save(self) -> None:
        parts = {
            name: getattr(self, name).state_dict() for name in ("model", "average", "optimiser")
        }
        state = {"steps": self.steps, "progress": self.progress, "curve": self.curve}
        torch.save(parts | state, file := io.BytesIO())
        write_atomically(self.args.out / "checkpoint.pt", file.getvalue())
        self.publish(self.best.read_bytes())

    def finish(self) -> None:
        args, folder = self.args, self.args.out / "calibration" / self.best.parent.name
        count, nodes = math.ceil(args.games / 8), 4 * args.nodes
        self.publish(calibrated(self.best, folder, count, nodes, args.seed, args.threads))

    def publish(self, network: bytes) -> None:
        table = csv.DictWriter(text := io.StringIO(), self.curve[0], lineterminator="\n")
        table.writeheader()
        table.writerows(self.curve)
        write_atomically(self.args.out / "curve.csv", text.getvalue().encode())
        write_atomically(self.args.out / "engine.network", network)

    def resume(self) -> None:
        if not (path := self.args.out / "checkpoint.pt").exists():
            return
        saved = torch.load(path, map_location=self.args.device, weights_only=True)
        for name in ("model", "average", "optimiser"):
            getattr(self, name).load_state_dict(saved[name])
        self.steps, self.progress, self.curve = saved["steps"], saved["progress"], saved["curve"]
        since = np.cumsum([row["positions"] for row in reversed(self.curve)])
        for row in self.curve[-1 - int(np.searchsorted(since, self.args.window)) :]:
            folders = sorted(self.network(row["round"]).parent.glob("*/"))
            self.window.add([pb.Dataset(folder) for folder in folders])


def checked(
    kind: Callable[[str], Any], wanted: str, holds: Callable[[Any], bool]
) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        with contextlib.suppress(
            ValueError, RuntimeError, AssertionError
        ):  # PyTorch raises all three.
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
    device = checked(
        str, "a device that works", lambda name: torch.ones(1, device=name).item() == 1
    )
    add = parser.add_argument
    add("--out", type=Path, default="runs/engine", help="the folder for games and networks")
    add("--minutes", type=amount, default=120, help="in all; the learning rate falls over them")
    add("--games", type=positive, default=4000, help="of self-play in a round")
    add("--nodes", type=positive, default=1600, help="for a move; the first round has a quarter")
    add("--window", type=positive, default=2_000_000, help="the positions that are kept")
    add("--reuse", type=amount, default=8, help="lessons learned for each new position")
    add("--batch-size", type=positive, default=2048, help="lessons for a step")
    add("--learning-rate", type=amount, default=2e-3, help="in the first round")
    add("--match-games", type=even, default=200, help="to gate a round")
    add("--device", type=device, default="cpu", help="where PyTorch learns")
    add("--threads", type=positive, help="for games; by default, one for each core")
    add(
        "--seed",
        type=checked(int, "from 0 to 2**31", lambda value: 0 <= value <= 2**31),
        default=0,
        help="of the games and the first weights",
    )
    try:
        Trainer(parser.parse_args()).run()
    except (ValueError, OSError) as error:
        parser.exit(1, f"Error: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "Interrupted. The same command goes on from here.\n")
