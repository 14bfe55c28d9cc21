"""MaskablePPO from scratch, up the ladder.

OMP_NUM_THREADS=1 python examples/maskable_ppo.py --minutes 10
"""

import argparse
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import phutball as pb
from phutball.envs import sb3
from sb3_contrib import MaskablePPO
from stable_baselines3.common.utils import FloatSchedule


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
    model = MaskablePPO(
        "MlpPolicy",
        # The jump planes show it threats, which it would otherwise have to work out.
        sb3.VecEnv(256, id="phutball/Ladder-v0", rules=args.rules, features="jumps", opening=12),
        n_steps=16,
        batch_size=512,
        n_epochs=2,
        gae_lambda=0.8,
        ent_coef=0.06,  # A defence is one placement among hundreds, so it must keep trying them.
        device=args.device,
        seed=args.seed,
    )
    began, curve = time.monotonic(), []
    while True:
        minutes = (time.monotonic() - began) / 60
        if minutes >= len(curve) * args.minutes / 10:
            me, steps = sb3.player(model, name="MaskablePPO"), model.num_timesteps
            rating = pb.rate(me, games=args.test_games, rules=args.rules, progress=False)
            print(f"{minutes:5.1f} min {steps:10,} steps  level {rating.level:4.1f}", flush=True)
            curve.append([minutes, rating.level, rating.level_low, rating.level_high])
            save(model, curve, args.out)
        if minutes >= args.minutes:
            break
        model.lr_schedule = FloatSchedule(2e-3 * (1.02 - minutes / args.minutes))
        model.learn(4096, reset_num_timesteps=False)
    print(rating)
    file = pb.players.Model.export(me, args.out / "model.onnx").path
    print(f"Play against it with: phutball play --opponent {file}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rules", type=pb.Rules.parse, default="19x15")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--test-games", type=int, default=400, help="for each rating")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="runs/maskable_ppo")
    main(parser.parse_args())
