"""Weights for each pair of a cell's class and an action.

A rule such as "firing hits whoever stands ahead" is one such pair, and so is learned from a few cases.
Hidden layers take thousands to find it.
"""

import torch
from torch import Tensor, nn

from marlwire_services.learning.parts import Cells, Part

WIDTH = 24
GAIN = 1.5
MAX_PAIRS = 2**16


def crosses(part: Part, moves: int) -> bool:
    return isinstance(part, Cells) and 1 < moves <= MAX_PAIRS // part.inputs


class Crossing(nn.Module):
    """Of one part with its seat's action, and with the action before."""

    def __init__(self, inputs: int, moves: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(2 * moves * inputs, WIDTH))

    def forward(self, part: Cells, codes: Tensor, taken: Tensor, earlier: Tensor) -> Tensor:
        """[rows, WIDTH]. Actions are one-hot, and `earlier` is all zeros at a first step."""
        # A class that fills half of the cells is background, which keeps the sums short.
        weights = GAIN * part.loudness * (1 - 2 * part.shares).clamp_min(0)
        rows, cells = torch.nonzero((weights > 0)[codes], as_tuple=True)
        kinds = codes[rows, cells]
        places, weights = kinds * part.cells + cells, weights[kinds]
        total = self.table.new_zeros(len(codes), WIDTH)
        for table, hot in zip(self.table.chunk(2), (taken, earlier), strict=True):
            acted, moves = hot.max(1)
            pairs = table.index_select(0, moves[rows] * part.inputs + places)
            total.index_add_(0, rows, pairs * (weights * acted[rows])[:, None])
        return total
