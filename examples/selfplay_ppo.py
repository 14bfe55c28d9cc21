"""PPO from scratch, against itself and against a league of its own checkpoints.

python examples/selfplay_ppo.py --minutes 10
"""

import argparse
import copy
import functools
import time
from pathlib import Path

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
import phutball as pb
import torch
from phutball import players
from torch import Tensor, nn
from torch.distributions import Categorical

STEPS, GAMMA, LAMBDA, CLIP, LEAGUE_SIZE = 32, 0.98, 0.8, 0.2, 8


class Network(nn.Module):
    """Placements are judged at their own points; hops and the value, at the ball's."""

    def __init__(self, planes: int, width: int = 24) -> None:
        super().__init__()
        conv = functools.partial(nn.Conv2d, out_channels=width, kernel_size=3, padding=1)
        self.body = nn.Sequential(
            conv(planes + 1), nn.ReLU(), conv(width), nn.ReLU(), conv(width), nn.ReLU()
        )
        self.place = nn.Conv2d(width, 1, 1)
        self.rest = nn.Sequential(nn.Linear(2 * width, 64), nn.ReLU(), nn.Linear(64, 9 + 1))

    def forward(self, observations: np.ndarray, masks: np.ndarray) -> tuple[Categorical, Tensor]:
        x = torch.from_numpy(observations).float()
        ball = x[:, 1:2]
        height = torch.linspace(-1, 1, x.shape[2])[:, None].expand_as(ball)
        x = self.body(torch.cat([x, height], 1).contiguous(memory_format=torch.channels_last))
        rest = self.rest(torch.cat([(x * ball).sum((2, 3)), x.amax((2, 3))], 1))
        logits = torch.cat([self.place(x).flatten(1), rest[:, :9]], 1)
        logits = logits.masked_fill(torch.from_numpy(masks == 0), -1e9)
        return Categorical(logits=logits, validate_args=False), rest[:, 9].tanh()

    @torch.no_grad()
    def act(self, batch: players.Batch) -> np.ndarray:
        return self(batch.observations, batch.action_masks)[0].sample().numpy()

    def checkpoint(self, name: str) -> players.Policy:
        return players.Policy(copy.deepcopy(self).act, name=name, features="jumps")


def signed_advantages(
    rewards: np.ndarray,
    values: np.ndarray,
    signs: np.ndarray,
    terminated: np.ndarray,
    truncated: np.ndarray,
) -> np.ndarray:
    """Generalised advantage estimates (Schulman et al., 2015), each for the side that acted.

    The arrays are `(steps, games)`, and `values` has one more step. A value is for the side to
    move, so what follows a step counts with its sign: -1 if the mover changed, and 1 if the mover
    acts again, as within a jump or against an opponent.
    """
    advantages, later = np.zeros_like(values[:-1]), 0.0
    for step in reversed(range(len(rewards))):
        discount = GAMMA * signs[step] * ~terminated[step]
        error = rewards[step] + discount * values[step + 1] - values[step]
        advantages[step] = later = error + LAMBDA * discount * ~truncated[step] * later
    return advantages


class Games:
    """A vector environment, from which a network gathers rows to learn from."""

    def __init__(self, args: argparse.Namespace, opponent: list[players.Policy] | None) -> None:
        options = {"rules": args.rules, "opening": 2, "max_turns": 8 * args.rules.rows}
        options |= {"opponent": opponent, "plays": "either", "features": "jumps"}
        self.envs = gym.make_vec("phutball/Phutball-v0", args.games, **options).unwrapped
        self.plays_both_sides = opponent is None
        self.observations, self.info = self.envs.reset(seed=int(torch.randint(2**31, ())))
        self.ended = np.zeros(args.games, bool)

    @torch.no_grad()
    def gather(self, net: Network) -> list[np.ndarray]:
        """Observations, masks, actions, their log probabilities, advantages and value targets."""
        rows, outcomes, values, counts = [], [], [], []
        for _ in range(STEPS):
            masks, mover = self.info["action_mask"], self.info["to_move"]
            policy, value = net(self.observations, masks)
            actions = policy.sample()
            rows.append((self.observations, masks, actions, policy.log_prob(actions)))
            values.append(value)
            counts.append(~self.ended)  # The step after a game's end only begins the next game.
            self.observations, rewards, terminated, truncated, self.info = self.envs.step(actions)
            signs = np.where(self.plays_both_sides & (self.info["to_move"] != mover), -1, 1)
            outcomes.append((rewards, signs, terminated, truncated))
            self.ended = terminated | truncated
        values = np.stack([*values, net(self.observations, self.info["action_mask"])[1]])
        rewards, signs, terminated, truncated = map(np.stack, zip(*outcomes, strict=True))
        advantages = signed_advantages(rewards, values, signs, terminated, truncated)
        columns = [*map(np.stack, zip(*rows, strict=True)), advantages, advantages + values[:-1]]
        return [column[np.stack(counts)] for column in columns]


def learn(net: Network, optimiser: torch.optim.Optimizer, columns: list[np.ndarray]) -> None:
    """Two passes of the clipped objective (Schulman et al., 2017)."""
    count = len(columns[0])
    for rows in torch.cat([torch.randperm(count) for _ in range(2)]).chunk(32):
        observations, masks, *rest = (column[rows.numpy()] for column in columns)
        actions, before, advantages, targets = map(torch.from_numpy, rest)
        policy, values = net(observations, masks)
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-6)
        ratio = (policy.log_prob(actions) - before).exp()
        gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
        loss = (values - targets) ** 2 - gain - 0.03 * policy.entropy()
        optimiser.zero_grad()
        loss.mean().backward()
        nn.utils.clip_grad_norm_(net.parameters(), 1.0)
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
    net = Network(planes=len(pb.Position().observation(features="jumps")))
    optimiser = torch.optim.Adam(net.parameters())
    league = [net.checkpoint("update 0")]
    itself, others = Games(args, None), Games(args, league)
    began, curve, updates = time.monotonic(), [], 0
    while True:
        minutes = (time.monotonic() - began) / 60
        if minutes >= len(curve) * args.minutes / 10:
            me = net.checkpoint("self-play PPO")
            rating = pb.rate(me, games=args.test_games, rules=args.rules, progress=False)
            print(f"{minutes:5.1f} min {updates:5} updates  level {rating.level:4.1f}", flush=True)
            curve.append([minutes, rating.level, rating.level_low, rating.level_high])
            save(net, curve, args.out)
        if minutes >= args.minutes:
            break
        optimiser.param_groups[0]["lr"] = 2e-3 * (1.05 - minutes / args.minutes)
        gathered = zip(itself.gather(net), others.gather(net), strict=True)
        learn(net, optimiser, [np.concatenate(parts) for parts in gathered])
        updates += 1
        if updates % 20 == 0:
            # Older selves keep it from forgetting how to beat them. Newer ones are met more often.
            league = [*league, net.checkpoint(f"update {updates}")][-LEAGUE_SIZE:]
            others.envs.set_opponent(league, weights=range(1, len(league) + 1))
    print(rating)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rules", type=pb.Rules.parse, default="9x7")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--games", type=int, default=128, help="at once, in each of the two sets")
    parser.add_argument("--test-games", type=int, default=400, help="for each rating")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default="runs/selfplay_ppo")
    main(parser.parse_args())
