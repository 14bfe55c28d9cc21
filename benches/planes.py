"""One network learns from the same engine games, with and without the jump planes."""

import importlib.util
from typing import Any

import phutball as pb
from timing import report, target


def network(planes: int, width: int = 24) -> Any:
    """Convolutions judge placements at their own points, and the rest at the ball's."""
    import torch
    from torch import nn

    layers = [nn.Conv2d(inputs, width, 3, padding=1) for inputs in (planes + 1, width, width)]
    body = nn.Sequential(*(part for layer in layers for part in (layer, nn.ReLU())))
    place = nn.Conv2d(width, 1, 1)
    others = nn.Sequential(nn.Linear(2 * width, 64), nn.ReLU(), nn.Linear(64, 9 + 1))

    def forward(batch: pb.TrainingBatch) -> tuple[Any, Any]:
        x = torch.from_numpy(batch.observations).float()
        ball = x[:, 1:2]
        height = torch.linspace(-1, 1, x.shape[2])[:, None].expand_as(ball)
        x = body(torch.cat([x, height], 1).contiguous(memory_format=torch.channels_last))
        rest = others(torch.cat([(x * ball).sum((2, 3)), x.amax((2, 3))], 1))
        logits = torch.cat([place(x).flatten(1), rest[:, :9]], 1)
        logits = logits.masked_fill(torch.from_numpy(~batch.action_masks), -1e9)
        return torch.distributions.Categorical(logits=logits), rest[:, 9].tanh()

    return forward, nn.ModuleList([body, place, others]).parameters()


def trained(train: pb.Dataset, test: pb.Dataset, features: Any) -> tuple[float, float]:
    """After one pass: how often it finds the engine's action, and its value's squared error."""
    import torch

    torch.manual_seed(0)
    net, weights = network(len(pb.Position().observation(features=features)))
    optimiser, steps = torch.optim.AdamW(weights), sum(1 for _ in train.batches(64))

    def judged(batch: pb.TrainingBatch) -> tuple[Any, Any, Any]:
        policy, values = net(batch)
        return (
            policy,
            torch.from_numpy(batch.actions),
            (values - torch.from_numpy(batch.search_values)) ** 2,
        )

    for step, batch in enumerate(train.batches(64, shuffle=True, mirror=True, features=features)):
        optimiser.param_groups[0]["lr"] = 2e-3 * (1 - step / steps)
        policy, actions, errors = judged(batch)
        optimiser.zero_grad()
        (4 * errors - policy.log_prob(actions)).mean().backward()
        optimiser.step()
    with torch.no_grad():
        results = [judged(batch) for batch in test.batches(256, features=features)]
    found = torch.cat([policy.mode == actions for policy, actions, _ in results])
    return float(found.float().mean()), float(torch.cat([errors for *_, errors in results]).mean())


def main() -> None:
    if not importlib.util.find_spec("torch"):
        report("with and without the jump planes", "not run: it needs PyTorch")
        return
    options = {"player": "alphabeta:nodes=1000", "opening": 4, "max_turns": 300}
    train, test = pb.selfplay(games=1000, progress=False, **options).split(0.2)
    rows = [sum(map(len, data.batches(4096))) for data in (train, test)]
    report("positions to learn from, and to test on", f"{rows[0]:,} and {rows[1]:,}")
    results = {features: trained(train, test, features) for features in (None, "jumps")}
    for features, (found, error) in results.items():
        report(f"features={features!r}: actions found; value's error", f"{found:.1%}; {error:.4f}")
    target("actions found, with / without", results["jumps"][0] / results[None][0], at_least=1)
    target("value's error, with / without", results["jumps"][1] / results[None][1], at_most=1)
