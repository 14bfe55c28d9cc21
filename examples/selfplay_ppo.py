"""PPO from scratch, against itself.

OMP_NUM_THREADS=1 python examples/selfplay_ppo.py --minutes 30
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
import phutball as pb
import torch
from torch import Tensor, nn

MEN, BALL, JUMPING, LANDINGS, MY_MEN, MY_END, THEIR_MEN, THEIR_END = range(8)
STEPS, LAMBDA, CLIP, WIDTH = 16, 0.8, 0.2, 192


class Network(nn.Module):
    """It looks and places through three windows: at the ball, and where each side's best jump ends.

    Jumps are lengthened and spoiled at their ends, so what it learns there holds at any distance.
    """

    def __init__(self, rules: pb.Rules) -> None:
        super().__init__()
        grid, near = torch.arange(rules.rows * rules.cols).view(rules.rows, -1), range(-3, 4)
        windows = [grid.roll((r, c), (0, 1)).flatten() for r in near for c in near]
        lines = torch.eye(rules.rows)[grid // rules.cols], torch.eye(rules.cols)[grid % rules.cols]
        self.windows, self.places = (
            torch.stack(windows, 1),
            torch.dstack(lines).flatten(0, 1).char(),
        )
        self.centre = int(grid[(rules.rows - 1) // 2, rules.cols // 2])
        self.potentials = torch.linspace(-1, 1, rules.rows).repeat_interleave(rules.cols)
        self.stem = nn.Linear(4 * 3 * 49 + 3 * (rules.rows + rules.cols) + 1, WIDTH)
        self.block = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        self.head = nn.Linear(WIDTH, 3 * 49 + 9 + 1)

    def look(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """What `think` takes: the inputs, and the windows' points."""
        planes = observations.flatten(2)
        marks = planes.index_select(1, torch.tensor([BALL, MY_END, THEIR_END]))
        found = marks.argmax(2).where(marks.amax(2) > 0, self.centre)
        centres = nn.functional.pad(found[:, 1:], (1, 0), value=self.centre)
        points = nn.functional.embedding(centres, self.windows).flatten(1)
        seen = planes.index_select(1, torch.tensor([MEN, LANDINGS, MY_MEN, THEIR_MEN]))
        seen = seen.gather(2, points[:, None].expand(-1, 4, -1))
        parts = seen, nn.functional.embedding(found, self.places), planes[:, JUMPING, :1]
        return torch.cat([part.flatten(1) for part in parts], 1), points

    def think(self, inputs: Tensor, points: Tensor) -> tuple[Tensor, Tensor]:
        """The actions' logits, and the shaped return for the side to move."""
        x = self.stem(inputs.float()).relu()
        cells, hops, value = self.head((x + self.block(x)).relu()).split([3 * 49, 9, 1], 1)
        board = torch.full((x.shape[0], len(self.windows)), -4.0).scatter_add(1, points, cells + 2)
        return torch.cat([board, hops], 1), value[:, 0]

    def judge(self, inputs: Tensor, points: Tensor, illegal: Tensor) -> tuple[Tensor, Tensor]:
        """As `think`, with log probabilities in place of the logits."""
        logits, values = self.think(inputs, points)
        return logits.masked_fill(illegal, -1e9).log_softmax(1), values

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """What its file gives. A shaped return is the game's value less the ball's potential."""
        logits, returns = self.think(*self.look(observations))
        potentials = observations[:, BALL].flatten(1).float() @ self.potentials
        return logits, (returns + potentials).clip(-1, 1)

    def see(self, observations: np.ndarray, masks: np.ndarray) -> list[Tensor]:
        """What `judge` takes."""
        return [*self.look(torch.from_numpy(observations)), torch.from_numpy(masks == 0)]

    @torch.no_grad()
    def act(self, batch: pb.players.Batch) -> np.ndarray:
        return self.judge(*self.see(batch.observations, batch.action_masks))[0].argmax(1).numpy()


def signed_advantages(
    rewards: Tensor, values: Tensor, signs: Tensor, terminated: Tensor, truncated: Tensor
) -> Tensor:
    """Generalised advantage estimates (Schulman et al., 2015), each for the side that acted.

    The arrays are `(steps, games)`, and `values` has one more step. What follows a step counts with
    its sign: -1 if the mover changed, and 1 within a jump. There is no discount, so a slow win
    is worth as much as a quick one.
    """
    advantages, later = torch.zeros_like(values[:-1]), 0.0
    for step in reversed(range(len(rewards))):
        sign = signs[step] * ~terminated[step]
        error = rewards[step] + sign * values[step + 1] - values[step]
        advantages[step] = later = error + LAMBDA * sign * ~truncated[step] * later
    return advantages


@torch.no_grad()
def rollouts(net: Network, envs: gym.vector.VectorEnv, seed: int) -> Iterator[list[Tensor]]:
    """The network's inputs, its actions, their log probabilities, advantages and value targets."""
    (observations, info), ended = envs.reset(seed=seed), np.zeros(envs.num_envs, bool)
    while True:
        rows, outcomes = [], []
        for _ in range(STEPS):
            seen, mover = net.see(observations, info["action_mask"]), info["to_move"]
            policy, values = net.judge(*seen)
            sums = policy.exp().cumsum(1)  # This draws far sooner than `multinomial` does.
            actions = torch.searchsorted(sums, (1 - torch.rand(len(sums), 1)) * sums[:, -1:])
            rows.append((*seen, actions, policy.gather(1, actions)[:, 0], values))
            observations, rewards, won, cut, info = envs.step(actions[:, 0])
            outcomes.append((rewards, np.where(info["to_move"] == mover, 1, -1), won, cut, ended))
            ended = won | cut
        *columns, values = map(torch.stack, zip(*rows, strict=True))
        rewards, *ends, skipped = (torch.tensor(np.stack(c)) for c in zip(*outcomes, strict=True))
        last = net.judge(*net.see(observations, info["action_mask"]))[1]
        advantages = signed_advantages(rewards, torch.cat([values, last[None]]), *ends)
        # The step after a game's end only begins the next game.
        yield [c[~skipped] for c in (*columns, advantages / advantages.std(), advantages + values)]


def learn(net: Network, optimiser: torch.optim.Optimizer, rows: list[Tensor], bonus: float) -> None:
    """One pass of the clipped objective (Schulman et al., 2017), since new games cost little."""
    for chosen in torch.randperm(len(rows[0])).chunk(8):
        *seen, actions, before, advantages, targets = (c.index_select(0, chosen) for c in rows)
        policy, values = net.judge(*seen)
        ratio = (policy.gather(1, actions)[:, 0] - before).exp()
        gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
        loss = 4 * (values - targets) ** 2 - gain + bonus * (policy.exp() * policy).sum(1)
        optimiser.zero_grad()
        loss.mean().backward()
        optimiser.step()


def save(net: Network, curve: list[list[float]], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    torch.save(net.state_dict(), out / "network.pt")
    np.savetxt(out / "curve.csv", curve, "%.3f", ",", header="minutes,level,low,high", comments="")
    minutes, level, low, high = np.array(curve).T
    axes = plt.figure(figsize=(6, 3.5), layout="constrained").gca()
    axes.plot(minutes, level, "o-")
    axes.fill_between(minutes, low, high, alpha=0.2)
    axes.axhline(10, color="grey", linestyle=":", label="Greedy")
    axes.set(title="Self-play PPO", xlabel="minutes", ylabel="level", yticks=range(1, 18, 2))
    axes.legend(loc="lower right")
    plt.savefig(out / "curve.png")
    plt.close()


def main(args: argparse.Namespace) -> None:
    torch.manual_seed(args.seed)
    net = Network(args.rules)
    optimiser = torch.optim.Adam(net.parameters(), fused=True)
    options = {"rules": args.rules, "opening": 12, "max_turns": 200, "features": "jumps"}
    envs = gym.make_vec("phutball/Ladder-v0", args.games, opponent=None, threads=1, **options)
    encoding = envs.unwrapped.encoding
    me = pb.players.Policy(net.act, name="self-play PPO", **encoding)
    began, curve = time.monotonic(), []
    for update, rows in enumerate(rollouts(net, envs, args.seed)):
        minutes = (time.monotonic() - began) / 60
        if minutes >= len(curve) * args.minutes / 10:
            rating = pb.rate(me, games=args.test_games, rules=args.rules, progress=False)
            steps = update * STEPS * args.games
            print(f"{minutes:5.1f} min {steps:11,} steps  level {rating.level:4.1f}", flush=True)
            curve.append([minutes, rating.level, rating.level_low, rating.level_high])
            save(net, curve, args.out)
        if (done := minutes / args.minutes) >= 1:
            break
        optimiser.param_groups[0]["lr"] = 3e-3 * (1.02 - done)
        # A defence is one placement among hundreds, so the bonus for entropy starts high.
        learn(net, optimiser, rows, bonus=0.15 * 0.2**done)
    print(rating)
    file = pb.players.Model.export(net, args.out / "model.onnx", rules=args.rules, **encoding).path
    print(f"Play against it with: phutball play --opponent {file}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rules", type=pb.Rules.parse, default="19x15")
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--games", type=int, default=512, help="at once")
    parser.add_argument("--test-games", type=int, default=400, help="for each rating")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="runs/selfplay_ppo")
    main(parser.parse_args())
