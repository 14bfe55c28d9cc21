"""Gumbel AlphaZero from scratch: phutball plays and searches, and PyTorch learns.

python examples/alphazero.py --minutes 2
python examples/alphazero.py --rules 19x15 --minutes 60 --out runs/full

Run the same command again to go on from the checkpoint, or give it more minutes.
"""

import argparse
import copy
import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import phutball as pb
import torch
from phutball import players, tactics
from torch import Tensor, nn

MEN, BALL, JUMPING, LANDINGS, MY_MEN, MY_END, THEIR_MEN, THEIR_END = range(8)
SHOWN = [MEN, LANDINGS, MY_MEN, THEIR_MEN]
ENCODING = {"features": "jumps", "frame": "ball"}
SEARCH = {"considered": 8, "value_scale": 0.5, **ENCODING}
SELFPLAY = {"opening": (0, 8), "resign": 0.9, "batch_size": 128, "threads": 1, "progress": False}
GAMES, STEPS, LEARNING_RATE = 128, 80, 2.5e-3


class Network(nn.Module):
    """It looks near the ball, and near the end of each side's farthest jump, where most good moves
    lie. That costs a CPU far less than convolutions would."""

    def __init__(self, rules: pb.Rules, width: int, blocks: int) -> None:
        super().__init__()
        rows, cols = rules.rows, rules.cols
        centre = (rows - 1) // 2 * cols + cols // 2  # Where the ball is, in its own frame.
        around = torch.arange(-5, 6)[:, None] * cols + torch.arange(-4, 5)
        self.near_ball = nn.Buffer(centre + around.flatten())
        self.near_end = nn.Buffer(around[2:-2, 1:-1].flatten())
        self.no_end = nn.Buffer((torch.arange(rows * cols) == centre) / 2)
        self.points = len(self.near_ball) + 2 * len(self.near_end)
        self.stem = nn.Linear(len(SHOWN) * self.points + 9 * rows + cols, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
            for _ in range(blocks)
        )
        self.head = nn.Linear(width, self.points + 9 + 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        planes = planes.float()
        flat = planes.flatten(2)
        ends = ((flat[:, end] + self.no_end).argmax(1, True) for end in (MY_END, THEIR_END))
        points = [self.near_ball.expand(flat.shape[0], -1), *(end + self.near_end for end in ends)]
        points = torch.cat(points, 1) % flat.shape[2]
        seen = [flat[:, plane].gather(1, points) for plane in SHOWN]
        marked_rows = (planes @ torch.ones_like(planes[0, 0, 0])).flatten(1).clamp(max=1)

        x = self.stem(torch.cat([*seen, marked_rows, planes[:, BALL].sum(1)], 1)).relu()
        for block in self.blocks:
            x = (x + block(x)).relu()
        near, hops, value = self.head(x).split([self.points, 9, 1], 1)
        # A placement's logit is the sum of those in its windows. Outside them all, it is low.
        board = torch.full_like(flat[:, 0], -4).scatter_add(1, points, near + 1.5)
        return torch.cat([board, hops], 1), value[:, 0].tanh()

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.no_end.device)

    @torch.inference_mode()
    def evaluate(self, batch: players.Batch) -> tuple[np.ndarray, np.ndarray]:
        logits, values = self(self.tensor(batch.observations))
        return logits.cpu().numpy(), values.cpu().numpy()


def learn(
    net: Network, optimiser: torch.optim.Optimizer, window: list[pb.Dataset], seed: int
) -> None:
    batches = pb.Dataset.concat(window).batches(
        256, shuffle=True, mirror=True, seed=seed, **ENCODING
    )
    for batch in itertools.islice(batches, STEPS):
        logits, values = net(net.tensor(batch.observations))
        logits = logits.masked_fill(~net.tensor(batch.action_masks), -1e9)
        surprises = nn.functional.cross_entropy(logits, net.tensor(batch.policy), reduction="none")
        # A result says little about the moves long before it, so there the search's value counts.
        trust = np.where(batch.truncated, 0, 0.2 + 0.8 * 0.9**batch.turns_left).astype(np.float32)
        targets = trust * batch.values + (1 - trust) * batch.search_values
        errors = (values - net.tensor(targets)) ** 2
        optimiser.zero_grad()
        (surprises + 2 * errors).mean().backward()
        optimiser.step()


def first_positions(rules: pb.Rules) -> list[pb.Position]:
    """Games from the centre teach little at first, so most begin elsewhere, or in a puzzle."""
    rows = range(2 - (rules.rows + 1) // 2, rules.rows - (rules.rows + 1) // 2)
    board = pb.Position(rules=rules).board
    moved = [pb.Position.from_array(np.roll(board, row, 0), rules=rules) for row in rows]
    kinds = ("defend", "force")
    puzzles = [
        p.position for k in kinds for p in tactics.puzzles(k, count=300, hops=2, rules=rules)
    ]
    return [pb.Position(rules=rules)] * 800 + moved * (1000 // len(moved)) + puzzles


def plot(curve: list[list[float]], out: Path) -> None:
    np.savetxt(out / "curve.csv", curve, "%.3f", ",", header="minutes,level,low,high", comments="")
    minutes, level, low, high = np.array(curve).T
    axes = plt.figure(figsize=(6, 3.5), layout="constrained").gca()
    axes.plot(minutes, level, "o-")
    axes.fill_between(minutes, low, high, alpha=0.2)
    axes.axhline(10, color="grey", linestyle=":", label="Greedy")
    axes.set(title="AlphaZero", xlabel="minutes", ylabel="level", yticks=range(1, 20, 2))
    axes.legend(loc="lower right")
    plt.savefig(out / "curve.png")
    plt.close()


def main(args: argparse.Namespace) -> None:
    torch.manual_seed(args.seed)
    torch.set_num_threads(max(torch.get_num_threads() // 2, 1))  # Half play while half learn.
    shape = f"an actor's, with --rules {args.rules} --width {args.width} --blocks {args.blocks}"
    if (checkpoint := args.out / "checkpoint.pt").exists():
        saved, *state = torch.load(checkpoint, args.device, weights_only=False)
        if saved != shape:
            raise SystemExit(f"{args.out} holds another run ({saved}); choose another --out")
        net, optimiser, actor, window, done, minutes, curve = state
    else:
        args.out.mkdir(parents=True, exist_ok=True)
        net = Network(args.rules, args.width, args.blocks).to(args.device)
        optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.05, fused=True)
        games = {"start": first_positions(args.rules), "max_turns": 8 * args.rules.rows}
        actor = pb.Actor("mcts", seed=args.seed, **games, **SELFPLAY)
        window, done, minutes, curve = [], 0, 0.0, []  # It has played `done` rounds.
    tested = players.Mcts(net.evaluate, simulations=64, exploration=0, name="AlphaZero", **SEARCH)
    tests = {"rules": args.rules, "progress": False}
    while True:
        due = min(curve[-1][0] + args.minutes / 6, args.minutes) if curve else 0
        if not curve or minutes >= due > curve[-1][0]:
            rating = pb.rate(tested, games=min(args.test_games, 96), max_turns=400, **tests)
            print(f"{minutes:5.1f} min  round {done:4}  level {rating.level:4.1f}", flush=True)
            curve.append([minutes, rating.level, rating.level_low, rating.level_high])
            plot(curve, args.out)
        if done % 20 == 0 or minutes == curve[-1][0]:
            partial = checkpoint.with_suffix(".tmp")  # So that a kill cannot spoil the checkpoint.
            torch.save([shape, net, optimiser, actor, window, done, minutes, curve], partial)
            partial.replace(checkpoint)
        if minutes >= args.minutes:
            break

        began, seed = time.monotonic(), args.seed << 32 | done
        pace = (1.02 - minutes / args.minutes) / (1 + done / 30) ** 0.5
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * pace
        frozen = copy.deepcopy(net).evaluate
        student = players.Mcts(frozen, simulations=32, name="student", **SEARCH)
        actor.player = "engine:nodes=400" if done * GAMES < args.lessons else student
        with ThreadPoolExecutor() as pool:
            learning = pool.submit(learn, net, optimiser, window, seed) if window else None
            # Old targets hold a network back while it learns fast, so the window grows slowly.
            window = [*window, actor.play(GAMES)][-min(4 + done // 25, 48) :]
        if learning:
            learning.result()
        done, minutes = done + 1, minutes + (time.monotonic() - began) / 60
    print(pb.rate(tested, games=args.test_games, **tests))
    print(pb.match(tested, "level:13", games=min(args.test_games, 200), **tests))
    torch.save(net.state_dict(), args.out / "network.pt")
    file = players.Model.export(net, args.out / "model.onnx", rules=args.rules, **ENCODING).path
    print(f"Play against it with: phutball play --opponent {file}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--rules", type=pb.Rules.parse, default="9x7")
    add("--device", default="cpu")
    add("--minutes", type=float, default=10, help="of playing and learning, in all")
    add("--lessons", type=int, default=0, help="games of the engine's to learn from first")
    add("--width", type=int, default=192, help="units in each layer of the network")
    add("--blocks", type=int, default=2, help="its residual blocks")
    add("--test-games", type=int, default=400, help="for the last rating")
    add("--seed", type=int, default=0)
    add("--out", type=Path, default="runs/alphazero")
    main(parser.parse_args())
