"""MaskablePPO against Greedy, from scratch.

python examples/maskable_ppo.py --minutes 10
python examples/maskable_ppo.py --rules 19x15 --device cuda --minutes 600
"""

import argparse
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import phutball as pb
import torch
from gymnasium import spaces
from phutball import players, tactics
from phutball.envs.sb3 import VecEnv
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

OPPONENTS = ["level:6", "greedy", "level:12"]
WIDTH = 24


class Extractor(BaseFeaturesExtractor):
    """A feature for each action, then some for the value. `CnnPolicy` needs a larger image."""

    def __init__(self, space: spaces.Box) -> None:
        _, rows, cols = space.shape
        super().__init__(space, rows * cols + 9 + 2 * WIDTH)
        layers = (nn.Conv2d(inputs, WIDTH, 3, padding=1) for inputs in (4, WIDTH, WIDTH))
        self.body = nn.Sequential(*(part for layer in layers for part in (layer, nn.ReLU())))
        self.place, self.hop = nn.Conv2d(WIDTH, 1, 1), nn.Linear(WIDTH, 9)
        self.register_buffer("height", torch.linspace(-1, 1, rows)[:, None].repeat(1, cols))

    def forward(self, observations: Tensor) -> Tensor:
        ball = observations[:, 1:2]
        x = torch.cat([observations, self.height.expand_as(ball)], 1)
        x = self.body(x.contiguous(memory_format=torch.channels_last))
        at_ball = (x * ball).sum((2, 3))
        return torch.cat([self.place(x).flatten(1), self.hop(at_ball), at_ball, x.mean((2, 3))], 1)


def share_won(model: MaskablePPO, opponent: str, rules: pb.Rules, games: int) -> float:
    def act(batch: players.Batch) -> np.ndarray:
        masks = batch.action_masks
        return model.predict(batch.observations, action_masks=masks, deterministic=True)[0]

    entrants = {"me": players.Policy(act), "it": opponent}
    result = pb.tournament(entrants, games=games, rules=rules, progress=False)
    return next(row.wins for row in result.standings if row.name == "me") / games


def save(model: MaskablePPO, curve: list[list[float]], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    model.save(out / "model.zip")
    table, header = np.array(curve), ",".join(["minutes", *OPPONENTS])
    np.savetxt(out / "curve.csv", table, "%.3f", ",", header=header, comments="")
    axes = plt.figure(figsize=(6, 3.5), layout="constrained").gca()
    axes.plot(table[:, 0], table[:, 1:], "o-", label=OPPONENTS)
    axes.set(title="MaskablePPO", xlabel="minutes", ylabel="share of games won", ylim=(0, 1.02))
    axes.legend()
    plt.savefig(out / "curve.png")
    plt.close()


def main(args: argparse.Namespace) -> None:
    # An agent that acts at random never scores from the centre. Starts on every row, and wins
    # that are a few hops away, give it something to learn from.
    rules = args.rules
    column = pb.Position(rules=rules).ball[0]
    starts = [pb.Position(f"{column}{row}", rules=rules) for row in range(2, rules.rows)] * 50
    starts += [puzzle.position for puzzle in tactics.puzzles("win", count=100, rules=rules)]
    envs = VecEnv(128, start=starts, opening=2, plays="either", max_turns=20 * rules.rows)
    model = MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=16,
        batch_size=256,
        n_epochs=2,
        learning_rate=1e-3,
        gamma=0.97,
        ent_coef=0.01,
        policy_kwargs={"features_extractor_class": Extractor, "net_arch": {"pi": [], "vf": [64]}},
        device=args.device,
        seed=args.seed,
    )
    nn.init.eye_(model.policy.action_net.weight)  # Each action begins by reading its own feature.

    began, curve = time.monotonic(), []
    while True:
        minutes = (time.monotonic() - began) / 60
        if minutes >= len(curve) * args.minutes / 10:
            shares = [share_won(model, name, rules, args.test_games) for name in OPPONENTS]
            scores = (f"{name} {share:6.1%}" for name, share in zip(OPPONENTS, shares, strict=True))
            print(
                f"{minutes:5.1f} min {model.num_timesteps:10,} steps", *scores, sep="  ", flush=True
            )
            curve.append([minutes, *shares])
            save(model, curve, args.out)
        if minutes >= args.minutes:
            break
        model.learn(4096, reset_num_timesteps=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rules", type=pb.Rules.parse, default="9x7")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--test-games", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="runs/maskable_ppo")
    main(parser.parse_args())
