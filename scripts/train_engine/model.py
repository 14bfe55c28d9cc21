"""The engine's network in PyTorch. src/engine/learned/network.rs is the same in integers."""

import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from phutball._native import Inputs, Network
from torch import Tensor, nn

_ONE = 1 << Network.ACTIVATION_BITS


class _Sums(torch.autograd.Function):
    """The sums of runs of a table's rows. It is `embedding_bag`, with a quicker backward pass."""

    @staticmethod
    def forward(
        ctx: Any, table: Tensor, rows: NDArray[np.int16], counts: NDArray[np.int32]
    ) -> Tensor:
        ctx.rows, ctx.counts, ctx.size = rows, counts, len(table)
        return _sums(table, rows, counts)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        """A row's gradient is itself such a sum, over the runs that the row is in."""
        runs = np.arange(len(ctx.counts), dtype=np.int32).repeat(ctx.counts)
        by_row = runs[ctx.rows.argsort(kind="stable")]  # Numpy sorts 16 bits by radix.
        counts = np.bincount(ctx.rows, minlength=ctx.size)
        return _sums(gradients[0].contiguous(), by_row, counts), None, None


def _sums(table: Tensor, rows: NDArray[np.integer], counts: NDArray[np.integer]) -> Tensor:
    indices, starts = (
        torch.from_numpy(array).to(table.device, torch.int32)
        for array in (rows, counts.cumsum() - counts)
    )
    return nn.functional.embedding_bag(indices, table.detach(), starts, mode="sum")


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.positions = nn.Parameter(0.02 * torch.randn(Network.POSITION_INPUTS, Network.HIDDEN))
        self.value = nn.Linear(Network.HIDDEN, Network.HEAD)
        self.output = nn.Parameter(0.3 * torch.randn(Network.HEAD))
        self.policy = nn.Linear(Network.HIDDEN, Network.HEAD)
        self.moves = nn.Parameter(0.02 * torch.randn(Network.MOVE_INPUTS, Network.HEAD))
        for layer in (self.value, self.policy):
            nn.init.constant_(layer.bias, 0.4)  # No unit begins clipped.

    def forward(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """For each lesson, the logit of a win, and minus the log of its best move's probability.

        The second is 0 where no move is known to be best.
        """
        move_counts, labels = (
            torch.from_numpy(array).to(self.output.device).long()
            for array in (inputs.move_counts, inputs.labels)
        )
        # The embeddings are rounded as they will be in the file, and learn as if they were not.
        rounded = (
            self.positions + ((self.positions * _ONE).round() / _ONE - self.positions).detach()
        )
        hidden = _Sums.apply(rounded, inputs.on, inputs.on_counts).clamp(0, 1)
        wins = self.value(hidden).clamp(0, 1) @ self.output

        count = len(inputs.moves) // Network.PER_MOVE
        owners = torch.repeat_interleave(move_counts, output_size=count)
        moves = _Sums.apply(self.moves, inputs.moves, np.full(count, Network.PER_MOVE, np.int32))
        logits = (self.policy(hidden).clamp(0, 1).index_select(0, owners) * moves).sum(1)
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
