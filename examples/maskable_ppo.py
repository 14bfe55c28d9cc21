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


def rate(model: MaskablePPO, rules: pb.Rules, games: int) -> pb.Rating:
    def act(batch: players.Batch) -> np.ndarray:
        masks = batch.action_masks
        return model.predict(batch.observations, action_masks=masks, deterministic=True)[0]

    return pb.rate(
        players.Policy(act, name="MaskablePPO"), games=games, rules=rules, progress=False
    )


def save(model: MaskablePPO, curve: list[list[float]], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    model.save(out / "model.zip")
    np.savetxt(out / "curve.csv", curve, "%.3f", ",", header="minutes,level,low,high", comments="")
    minutes, level, low, high = np.array(curve).T
    axes = plt.figure(figsize=(6, 3.5), layout="constrained").gca()
    axes.plot(minutes, level, "o-")
    axes.fill_between(minutes, low, high, alpha=0.2)
    axes.axhline(10, color="grey", linestyle=":", label="Greedy")
    axes.set(title="MaskablePPO", xlabel="minutes", ylabel="level", yticks=range(1, 18, 2))
    axes.legend(loc="lower right")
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
            rating, steps = rate(model, rules, args.test_games), model.num_timesteps
            print(f"{minutes:5.1f} min {steps:10,} steps  level {rating.level:4.1f}", flush=True)
            curve.append([minutes, rating.level, rating.level_low, rating.level_high])
            save(model, curve, args.out)
        if minutes >= args.minutes:
            break
        model.learn(4096, reset_num_timesteps=False)
    print(rating)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rules", type=pb.Rules.parse, default="9x7")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--test-games", type=int, default=400, help="for each rating")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="runs/maskable_ppo")
    main(parser.parse_args())
