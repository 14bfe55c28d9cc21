"""Gumbel AlphaZero from scratch: phutball plays and searches, and PyTorch learns.

python examples/alphazero.py --minutes 10
python examples/alphazero.py --rules 19x15 --device cuda --width 128 --blocks 8 --minutes 600
"""

import argparse
import collections
import functools
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import phutball as pb
import torch
from phutball import players, tactics
from torch import Tensor, nn


class Network(nn.Module):
    """Placements are judged at their own points; hops and the value, at the ball's."""

    def __init__(self, width: int, blocks: int) -> None:
        super().__init__()
        conv = functools.partial(nn.Conv2d, out_channels=width, kernel_size=3, padding=1)
        self.stem = conv(5)
        self.blocks = nn.ModuleList(
            nn.Sequential(conv(width), nn.ReLU(), conv(width)) for _ in range(blocks)
        )
        self.place = nn.Conv2d(width, 1, 1)
        self.rest = nn.Sequential(nn.Linear(2 * width, 64), nn.ReLU(), nn.Linear(64, 9 + 1))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        x = observations.float()
        ball, board = x[:, 1:2], torch.ones_like(x[:, :1])
        height = board * torch.linspace(-1, 1, x.shape[2], device=x.device)[:, None]
        x = torch.cat([x, board, height], 1).contiguous(memory_format=torch.channels_last)
        x = self.stem(x).relu()
        for block in self.blocks:
            x = (x + block(x)).relu()
        rest = self.rest(torch.cat([(x * ball).sum((2, 3)), x.mean((2, 3))], 1))
        return torch.cat([self.place(x).flatten(1), rest[:, :9]], 1), rest[:, 9].tanh()

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.place.weight.device)

    @torch.no_grad()
    def evaluate(self, batch: players.Batch) -> tuple[np.ndarray, np.ndarray]:
        logits, values = self(self.tensor(batch.observations))
        return logits.cpu().numpy(), values.cpu().numpy()


def learn(net: Network, optimiser: torch.optim.Optimizer, data: pb.Dataset, seed: int) -> None:
    for batch in data.batches(64, shuffle=True, mirror=True, seed=seed):
        logits, values = net(net.tensor(batch.observations))
        logits = logits.masked_fill(~net.tensor(batch.action_masks), -1e9)
        errors = (values - net.tensor(batch.values)) ** 2 * ~net.tensor(batch.truncated)
        loss = nn.functional.cross_entropy(logits, net.tensor(batch.policy)) + errors.mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


def contestant(
    net: Network, args: argparse.Namespace, name: str, exact: bool = True
) -> players.Mcts:
    simulations = 2 * args.simulations
    return players.Mcts(
        net.evaluate, simulations=simulations, exact=exact, exploration=0, name=name
    )


def report(title: str, net: Network, args: argparse.Namespace) -> None:
    options = {"games": args.test_games, "rules": args.rules, "progress": False}
    for name, exact in ((title, True), (f"{title} without the exact check", False)):
        print(pb.rate(contestant(net, args, name, exact), **options), flush=True)


def save(net: Network, curve: list[list[float]], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    torch.save(net.state_dict(), out / "network.pt")
    np.savetxt(out / "curve.csv", curve, "%.3f", ",", header="minutes,level,low,high", comments="")
    minutes, level, low, high = np.array(curve).T
    axes = plt.figure(figsize=(6, 3.5), layout="constrained").gca()
    axes.plot(minutes, level, "o-")
    axes.fill_between(minutes, low, high, alpha=0.2)
    axes.axhline(10, color="grey", linestyle=":", label="Greedy")
    axes.set(title="AlphaZero", xlabel="minutes", ylabel="level", yticks=range(1, 18, 2))
    axes.legend(loc="lower right")
    plt.savefig(out / "curve.png")
    plt.close()


def main(args: argparse.Namespace) -> None:
    torch.manual_seed(args.seed)
    net = Network(args.width, args.blocks).to(args.device)
    optimiser = torch.optim.AdamW(net.parameters(), lr=2e-3)
    player = players.Mcts(net.evaluate, simulations=args.simulations)
    recent: collections.deque[pb.Dataset] = collections.deque(maxlen=3)
    # Half the games begin under a threat or near one, since short games teach little defence.
    starts = [pb.Position(rules=args.rules)] * 2000
    for kind in ("defend", "force"):
        starts += [p.position for p in tactics.puzzles(kind, count=1000, hops=2, rules=args.rules)]
    report("untrained", net, args)
    began, curve, seed = time.monotonic(), [], args.seed << 32
    while True:
        minutes = (time.monotonic() - began) / 60
        if minutes >= len(curve) * args.minutes / 5:
            me, games = contestant(net, args, "me"), min(args.test_games, 128)
            rating = pb.rate(me, games=games, rules=args.rules, progress=False)
            print(f"{minutes:5.1f} min  level {rating.level:4.1f}", flush=True)
            curve.append([minutes, rating.level, rating.level_low, rating.level_high])
            save(net, curve, args.out)
        if minutes >= args.minutes:
            break
        optimiser.param_groups[0]["lr"] = 2e-3 * (1.05 - minutes / args.minutes)
        seed += 1
        # Random openings vary the games, and a cap keeps an aimless one from holding up the rest.
        options = {"start": starts, "opening": seed % 5, "max_turns": 6 * args.rules.rows}
        recent.append(
            pb.selfplay(games=args.games, player=player, seed=seed, progress=False, **options)
        )
        for data in recent:
            learn(net, optimiser, data, seed)
    report("trained", net, args)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rules", type=pb.Rules.parse, default="9x7")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--width", type=int, default=24, help="channels of the network")
    parser.add_argument("--blocks", type=int, default=2, help="its residual blocks")
    parser.add_argument(
        "--simulations", type=int, default=16, help="for each action; twice in tests"
    )
    parser.add_argument("--games", type=int, default=128, help="between updates")
    parser.add_argument("--test-games", type=int, default=400, help="for each rating")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="runs/alphazero")
    main(parser.parse_args())
