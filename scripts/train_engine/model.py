"""The engine's network in PyTorch. src/engine/learned/network.rs is the same in integers."""

import math

import torch
from phutball._native import Inputs, Network
from torch import Tensor, nn

_ONE = 1 << Network.ACTIVATION_BITS


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.positions = nn.Parameter(0.02 * torch.randn(Network.POSITION_FEATURES, Network.HIDDEN))
        self.value = nn.Linear(Network.HIDDEN, Network.HEAD)
        self.output = nn.Parameter(0.3 * torch.randn(Network.HEAD))
        self.policy = nn.Linear(Network.HIDDEN, Network.HEAD)
        self.moves = nn.Parameter(0.02 * torch.randn(Network.MOVE_FEATURES, Network.HEAD))
        for layer in (self.value, self.policy):
            nn.init.constant_(layer.bias, 0.4)  # No unit begins clipped.

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """For each lesson, the logit of a win, and minus the log of its best move's probability.

        The second is 0 where no move is known to be best.
        """
        names = ("features", "feature_counts", "moves", "move_counts", "labels")
        features, feature_counts, moves, move_counts, labels = (
            torch.from_numpy(getattr(inputs, name)).to(self.output.device).long() for name in names
        )
        # The embeddings are rounded as they will be in the file, and learn as if they were not.
        rounding = ((self.positions * _ONE).round() / _ONE - self.positions).detach()
        starts = feature_counts.cumsum(0) - feature_counts
        sums = nn.functional.embedding_bag(features, self.positions + rounding, starts, mode="sum")
        hidden = sums.clamp(0, 1)
        wins = self.value(hidden).clamp(0, 1) @ self.output

        # Looking up a move's terms in its lesson's row is cheaper than summing embeddings.
        terms = self.policy(hidden).clamp(0, 1) @ self.moves.T
        owners = torch.repeat_interleave(move_counts, output_size=len(moves) // Network.PER_MOVE)
        places = moves.view(-1, Network.PER_MOVE) + owners[:, None] * Network.MOVE_FEATURES
        logits = terms.flatten().gather(0, places.flatten()).view(places.shape).sum(1)
        best = logits[(move_counts.cumsum(0) - move_counts + labels)[owners]]
        odds = (labels < 0).float().index_add(0, owners, (logits - best).clamp(max=50).exp())
        return wins, odds.log()

    @torch.no_grad()
    def clip(self) -> None:
        """Keep the weights within what the file's integers hold."""
        self.positions.clamp_(-1, (_ONE - 1) / _ONE)
        for weights in (self.value.weight, self.output, self.policy.weight, self.moves):
            weights.clamp_(-12, 12)

    @torch.no_grad()
    def to_bytes(self) -> bytes:
        value, policy, in_bits = self.value, self.policy, self.moves / math.log(2)
        parts = self.positions, value.weight, value.bias, self.output, policy.weight, policy.bias
        floats = torch.cat([part.flatten() for part in (*parts, in_bits)])
        return Network.from_floats(floats.cpu().numpy()).to_bytes()
