"""Gumbel AlphaZero from scratch: phutball plays and searches, and PyTorch learns.

python examples/alphazero.py --minutes 2
python examples/alphazero.py --rules 19x15 --minutes 60 --lessons 5000 --out runs/full

Run the same command again to go on from the checkpoint, or give it more minutes.
"""

import argparse
import shutil
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import phutball as pb
import torch
from phutball import players, tactics
from torch import Tensor, nn

MEN, BALL, JUMPING, LANDINGS, MY_MEN, MY_END, THEIR_MEN, THEIR_END = range(8)
SHOWN = [MEN, BALL, LANDINGS, MY_MEN, THEIR_MEN]
UP, ACROSS = 5, 4
"""How far a window reaches from its centre."""
LEARNING_RATE = 2e-3
TEST_SIMULATIONS = 64


class Network(nn.Module):
    """It looks through three windows: at the ball, and at where each side's farthest jump ends.

    Nearly all good moves lie in those, and they cost a CPU far less than convolutions would.
    """

    def __init__(self, rules: pb.Rules, width: int, blocks: int) -> None:
        super().__init__()
        self.rows, self.cols = rules.rows, rules.cols
        up, across = torch.arange(2 * UP + 1), torch.arange(2 * ACROSS + 1)
        self.window = nn.Buffer((up[:, None] * (self.cols + 2 * ACROSS) + across).flatten())
        self.cells = 3 * len(self.window)
        self.stem = nn.Linear(len(SHOWN) * self.cells + 3 * (self.rows + self.cols) + 1, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
            for _ in range(blocks)
        )
        self.head = nn.Linear(width, self.cells + 9 + 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        flat = planes.flatten(2)
        height = torch.arange(1, flat.shape[2] + 1, dtype=torch.int32, device=flat.device)
        ball, mine, theirs = (flat[:, plane].int() for plane in (BALL, MY_END, THEIR_END))
        ends = [ball, (ball | mine) * height, (ball | theirs) * height.flip(0)]
        centres = torch.stack([end.argmax(1) for end in ends], 1)
        rows, cols = centres // self.cols, centres % self.cols
        # Each window's points, on a board with a margin all round.
        points = ((rows * (self.cols + 2 * ACROSS) + cols)[..., None] + self.window).flatten(1)
        padded = nn.functional.pad(planes[:, SHOWN], (ACROSS, ACROSS, UP, UP))
        seen = padded.flatten(2).gather(2, points[:, None].expand(-1, len(SHOWN), -1))
        places = nn.functional.one_hot(rows, self.rows), nn.functional.one_hot(cols, self.cols)
        inputs = [part.flatten(1).float() for part in (seen, *places, flat[:, JUMPING, :1])]

        x = self.stem(torch.cat(inputs, 1)).relu()
        for block in self.blocks:
            x = (x + block(x)).relu()
        cells, hops, value = self.head(x).split([self.cells, 9, 1], 1)
        # A placement's logit is the sum of those in its windows. Outside them all, it is low.
        board = torch.full_like(padded[:, 0], -4, dtype=torch.float)
        board = board.flatten(1).scatter_add(1, points, cells + 1.5).view_as(board)
        return torch.cat([board[:, UP:-UP, ACROSS:-ACROSS].flatten(1), hops], 1), value[:, 0].tanh()

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.window.device)

    @torch.inference_mode()
    def evaluate(self, batch: players.Batch) -> tuple[np.ndarray, np.ndarray]:
        logits, values = self(self.tensor(batch.observations))
        return logits.cpu().numpy(), values.cpu().numpy()

    def player(self, name: str, simulations: int, exploration: float) -> players.Mcts:
        options = {"simulations": simulations, "exploration": exploration, "name": name}
        return players.Mcts(self.evaluate, features="jumps", **options)


def learn(net: Network, optimiser: torch.optim.Optimizer, data: pb.Dataset, seed: int) -> None:
    for batch in data.batches(256, shuffle=True, mirror=True, seed=seed, features="jumps"):
        logits, values = net(net.tensor(batch.observations))
        logits = logits.masked_fill(~net.tensor(batch.action_masks), -1e9)
        # A result says little about the moves long before it, so there the search's value counts.
        trust = np.where(batch.truncated, 0, 0.2 + 0.8 * 0.9**batch.turns_left).astype(np.float32)
        targets = trust * batch.values + (1 - trust) * batch.search_values
        searched = net.tensor(~np.isnan(targets))
        errors = (values - net.tensor(np.nan_to_num(targets))) ** 2
        surprises = nn.functional.cross_entropy(logits, net.tensor(batch.policy), reduction="none")
        optimiser.zero_grad()
        ((surprises + 4 * errors) * searched).mean().backward()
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
    net = Network(args.rules, args.width, args.blocks).to(args.device)
    optimiser = torch.optim.AdamW(net.parameters(), lr=LEARNING_RATE, weight_decay=0.05, fused=True)
    done, minutes, curve = 0, 0.0, []  # The rounds played, and the time spent on them.
    shape = f"--rules {args.rules} --width {args.width} --blocks {args.blocks}"
    if (checkpoint := args.out / "checkpoint.pt").exists():
        saved_shape, weights, moments, done, minutes, curve = torch.load(checkpoint, args.device)
        if saved_shape != shape:
            raise SystemExit(f"{args.out} holds a run with {saved_shape}; choose another --out")
        net.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    (games := args.out / "games").mkdir(parents=True, exist_ok=True)
    options = {"start": first_positions(args.rules), "max_turns": 8 * args.rules.rows}
    tested = net.player("AlphaZero", TEST_SIMULATIONS, exploration=0)
    tests = {"rules": args.rules, "progress": False}
    while True:
        if (
            not curve
            or minutes >= min(curve[-1][0] + args.minutes / 6, args.minutes) > curve[-1][0]
        ):
            rating = pb.rate(tested, games=min(args.test_games, 96), max_turns=400, **tests)
            print(f"{minutes:5.1f} min  round {done:4}  level {rating.level:4.1f}", flush=True)
            curve.append([minutes, rating.level, rating.level_low, rating.level_high])
            plot(curve, args.out)
        partial = checkpoint.with_suffix(".tmp")  # So that a kill cannot spoil the checkpoint.
        torch.save([shape, net.state_dict(), optimiser.state_dict(), done, minutes, curve], partial)
        partial.replace(checkpoint)
        shutil.rmtree(games / str(done - args.window), ignore_errors=True)
        if minutes >= args.minutes:
            break

        began, seed = time.monotonic(), args.seed << 32 | done
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1.02 - minutes / args.minutes)
        is_lesson = done * args.games < args.lessons
        teacher = players.Engine(nodes=400, noise=0.03)
        player = teacher if is_lesson else net.player(f"round {done}", args.simulations, 1)
        shutil.rmtree(games / str(done), ignore_errors=True)  # What a stopped run left of it.
        # Random openings vary the games, and a cap keeps an aimless one from holding up the rest.
        own = {"games": args.games, "player": player, "opening": done % 8, "seed": seed}
        pb.selfplay(games / str(done), progress=False, **own, **options)
        # The replay window: a sample of the latest rounds, of as many games as three rounds have.
        recent = pb.Dataset.concat(sorted(games.iterdir()))
        learn(
            net, optimiser, recent.split(min(3 * args.games / len(recent), 1), seed=seed)[1], seed
        )
        done, minutes = done + 1, minutes + (time.monotonic() - began) / 60
    print(pb.rate(tested, games=args.test_games, **tests))
    print(pb.match(tested, "level:13", games=min(args.test_games, 200), **tests))
    torch.save(net.state_dict(), args.out / "network.pt")
    file = players.Model.export(
        net, args.out / "model.onnx", rules=args.rules, features="jumps"
    ).path
    print(f"Play against it with: phutball play --opponent {file}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--rules", type=pb.Rules.parse, default="9x7")
    add("--device", default="cpu")
    add("--minutes", type=float, default=10, help="of playing and learning, in all")
    add("--lessons", type=int, default=0, help="games of the engine's to learn from first")
    add("--width", type=int, default=128, help="units in each layer of the network")
    add("--blocks", type=int, default=1, help="its residual blocks")
    add("--simulations", type=int, default=16, help="for each action of self-play")
    add("--games", type=int, default=512, help="in a round")
    add("--window", type=int, default=20, help="the rounds that it learns from")
    add("--test-games", type=int, default=400, help="for the last rating")
    add("--seed", type=int, default=0)
    add("--out", type=Path, default="runs/alphazero")
    main(parser.parse_args())
