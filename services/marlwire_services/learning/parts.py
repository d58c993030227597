"""The parts of an observation, as a world model reads and predicts them: cells, tiles and vectors."""

import math
from typing import Any

import numpy as np
import torch
from gymnasium import Space
from gymnasium.spaces import Box
from torch import Tensor, nn

from marlwire import spaces
from marlwire.data import Array
from marlwire_services.learning.actions import ILLEGAL_LOGIT
from marlwire_services.learning.networks import Scale

GRID_SIDE = 12
"""A picture is cut into at most this many tiles a side."""
MAX_MAPPED_CELLS = 1024
CENSUS_WEIGHT = 0.5
LOUDNESS = 2.0
GAIN = 4.0
"""On the weights of copied cells, which must grow large sooner than a small step size allows."""


class Cells(nn.Module):
    """A categorical leaf. Its codes are int64 [rows, cells].

    A cell's logits are the network's, plus votes for the classes that some cells had a step before: the
    cell itself, its source under the seat's action, and on a grid the source's four neighbours. The source
    is the cell that has agreed with it most often, which captures the moving and turning of a view.
    """

    agreement: Tensor
    frequency: Tensor
    impossible: Tensor
    around: Tensor

    def __init__(self, space: Space[Any], counts: list[int], grid: tuple[int, ...], moves: int) -> None:
        super().__init__()
        self.space, self.cells, self.classes = space, len(counts), max(counts)
        self.mapped = self.cells <= MAX_MAPPED_CELLS
        self.register_buffer("agreement", torch.eye(self.cells if self.mapped else 1).repeat(moves, 1, 1))
        self.register_buffer("frequency", torch.ones(self.classes))
        impossible = torch.arange(self.classes)[:, None] >= torch.tensor(counts)
        self.register_buffer("impossible", ILLEGAL_LOGIT * impossible, persistent=False)
        self.register_buffer("around", _neighbours(self.cells, grid), persistent=False)
        self.voters = 1 + len(self.around)
        self.trust = nn.Parameter(torch.zeros(moves, self.voters, self.cells))
        self.trust.data[:, :2] = 0.5
        self.inputs = self.classes * self.cells
        self.outputs = self.inputs + self.voters * self.classes

    def code(self, values: Array) -> Tensor:
        return torch.from_numpy(spaces.to_indices(self.space, values))

    def values(self, codes: Tensor) -> Array:
        return spaces.from_indices(self.space, codes.cpu().numpy())

    def meet(self, values: Array) -> None:
        """Sees training data before it is coded."""

    @property
    def shares(self) -> Tensor:
        return self.frequency / self.frequency.sum()

    @property
    def loudness(self) -> Tensor:
        """By class, so that a lone figure counts for as much among the features as a whole wall."""
        return LOUDNESS * (self.shares * self.cells).clamp_min(1).rsqrt()

    def features(self, codes: Tensor) -> Tensor:
        return self._hot(codes, self.loudness)

    def _hot(self, codes: Tensor, values: Tensor) -> Tensor:
        hot = torch.zeros(len(codes), self.classes, self.cells, device=codes.device)
        return hot.scatter_(1, codes[:, None], values[codes[:, None]]).flatten(1)

    def count(self, before: Tensor, moves: Tensor, after: Tensor) -> None:
        self.frequency += after.flatten().bincount(minlength=self.classes)
        ones = torch.ones_like(self.frequency)
        for move in moves.unique().tolist() if self.mapped else ():
            old, new = (self._hot(c[moves == move], ones).view(-1, self.cells) for c in (before, after))
            self.agreement[move] += new.T @ old

    def predict(self, outputs: Tensor, before: Tensor, moves: Tensor, linear: Tensor) -> Tensor:
        """Logits [rows, classes, cells]."""
        logits, gates = outputs.split([self.inputs, self.voters * self.classes], 1)
        return self._voted(logits, gates, before, moves)

    def _voted(self, logits: Tensor, gates: Tensor, before: Tensor, moves: Tensor) -> Tensor:
        own = self.around[:1].expand(len(self.trust), -1)
        source = self.agreement.argmax(2) if self.mapped else own
        places = torch.cat([own[:, None], source[:, self.around]], 1)
        votes = before.gather(1, places.flatten(1)[moves]).unflatten(1, (self.voters, -1))
        weights = gates.unflatten(1, (self.voters, -1)).gather(2, votes) + self.trust.index_select(0, moves)
        own_logits: Tensor = logits.unflatten(1, (self.classes, -1)) + self.impossible
        return own_logits.scatter_add_(1, votes, GAIN * weights)

    def loss(self, logits: Tensor, before: Tensor, after: Tensor, balance: float) -> Tensor:
        """Cross-entropy; with `balance`, rare classes weigh more."""
        losses = -logits.log_softmax(1).gather(1, after[:, None])[:, 0]
        if balance:
            weights = self.shares**-balance
            losses = losses * (weights / (weights * self.shares).sum()).clamp_max(10)[after]
        return losses.sum(1) / math.sqrt(self.cells)

    def choose(self, logits: Tensor, before: Tensor, generator: torch.Generator | None) -> Tensor:
        return _draw(logits, generator)

    def misses(self, guess: Tensor, before: Tensor, after: Tensor) -> tuple[float, float]:
        """Of the guess, and of guessing that nothing changes."""
        return float((guess != after).sum()), float((before != after).sum())


def _neighbours(cells: int, grid: tuple[int, ...]) -> Tensor:
    """[1 or 5, cells]: each cell, then on a grid those beside it."""
    if len(grid) != 2:
        return torch.arange(cells)[None]
    index = np.pad(np.arange(cells).reshape(grid), 1, "edge")
    shifts = ((1, 1), (0, 1), (2, 1), (1, 0), (1, 2))
    return torch.from_numpy(np.stack([index[y : y + grid[0], x : x + grid[1]].ravel() for y, x in shifts]))


class Grid(Cells):
    """Cells in two dimensions, with a census: whether each class is in none of them, in one, or in many.

    Cells that are drawn apart would double or lose a lone figure, and would blank out half of a view. So
    the census is drawn first, class by class, and the cells keep to it.
    """

    def __init__(self, space: Space[Any], counts: list[int], grid: tuple[int, ...], moves: int) -> None:
        super().__init__(space, counts, grid, moves)
        self.outputs += 3 * self.classes
        self.follows = nn.Parameter(torch.zeros(self.classes, 3, self.classes, 3))

    def predict(self, outputs: Tensor, before: Tensor, moves: Tensor, linear: Tensor) -> Tensor:
        """[rows, classes, cells + 3]: the cells' logits, then the census's."""
        logits, gates, census = outputs.split([self.inputs, self.voters * self.classes, 3 * self.classes], 1)
        return torch.cat([self._voted(logits, gates, before, moves), census.unflatten(1, (-1, 3))], 2)

    def _given_earlier(self, logits: Tensor, census: Tensor) -> Tensor:
        earlier = torch.ones(self.classes, self.classes, device=logits.device).triu(1)[:, None, :, None]
        known = nn.functional.one_hot(census, 3).flatten(1).float()
        return GAIN * (logits + (known @ (self.follows * earlier).view(known.shape[1], -1)).view_as(logits))

    def loss(self, logits: Tensor, before: Tensor, after: Tensor, balance: float) -> Tensor:
        cells, counted = logits.split([self.cells, 3], 2)
        census = (
            torch.zeros_like(counted[..., 0], dtype=torch.int64)
            .scatter_add_(1, after, torch.ones_like(after))
            .clamp_max(2)
        )
        wrong = nn.functional.cross_entropy(
            self._given_earlier(counted, census).transpose(1, 2), census, reduction="none"
        )
        rows, kinds, odds = _lone(cells, census, _common(cells, census))
        places = (after[rows] == kinds[:, None]).max(1).indices
        lost = nn.functional.cross_entropy(odds, places, reduction="none")
        return CENSUS_WEIGHT * wrong.sum(1).index_add(0, rows, lost) + super().loss(
            cells + ILLEGAL_LOGIT * (census == 0)[..., None], before, after, balance
        )

    def choose(self, logits: Tensor, before: Tensor, generator: torch.Generator | None) -> Tensor:
        cells, counted = logits.split([self.cells, 3], 2)
        census = torch.zeros_like(counted[..., 0], dtype=torch.int64)
        for kind in range(self.classes):
            census[:, kind] = _draw(self._given_earlier(counted, census)[:, kind], generator)
        common = _common(cells, census)
        codes = _draw(common, generator)
        rows, kinds, odds = _lone(cells, census, common)
        codes[rows, _draw(odds, generator)] = kinds
        return codes


def _common(cells: Tensor, census: Tensor) -> Tensor:
    """The logits of the classes that are in many cells."""
    return cells - 1e4 * (2 - census)[..., None]


def _lone(cells: Tensor, census: Tensor, common: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each row and class that is in one cell, and the logits of which."""
    rows, kinds = torch.nonzero(census == 1, as_tuple=True)
    return rows, kinds, cells[rows, kinds] - common.amax(1)[rows]


def _draw(logits: Tensor, generator: torch.Generator | None) -> Tensor:
    """Along the second axis; with no generator, the likeliest."""
    if generator is None:
        return logits.max(1).indices
    below = logits.softmax(1).cumsum(1)
    draws = torch.rand(below[:, :1].shape, generator=generator).to(logits.device)
    return (below < draws * below[:, -1:]).sum(1)


class Tiles(Grid):
    """A picture, as a grid of cells whose classes are the commonest tiles met first.

    Any other tile counts as the nearest of those, so a game with few sprites loses nothing.
    """

    tiles: Tensor
    known: Tensor

    def __init__(self, space: Box, tiles: int, moves: int) -> None:
        side = math.ceil(max(space.shape[:2]) / GRID_SIDE)
        grid = tuple(math.ceil(length / side) for length in space.shape[:2])
        super().__init__(space, [tiles] * math.prod(grid), grid, moves)
        self.side, self.grid, self.shape = side, grid, space.shape
        self.register_buffer("tiles", torch.zeros(tiles, side * side * space.shape[2]))
        self.register_buffer("known", torch.zeros((), dtype=torch.int64))

    def _cut(self, pictures: Array) -> Tensor:
        (high, wide), side = self.grid, self.side
        spare = ((0, 0), (0, high * side - self.shape[0]), (0, wide * side - self.shape[1]), (0, 0))
        blocks = np.pad(pictures, spare).reshape(len(pictures), high, side, wide, side, -1).swapaxes(2, 3)
        return torch.from_numpy(blocks.reshape(len(pictures) * self.cells, -1).astype(np.float32))

    def _nearest(self, cut: Tensor) -> Tensor:
        tiles = self.tiles[: max(int(self.known), 1)].cpu()
        return torch.addmm(tiles.square().sum(1, keepdim=True), tiles, cut.T, alpha=-2).min(0).indices

    def meet(self, values: Array) -> None:
        if (known := int(self.known)) == self.classes:
            return
        cut = self._cut(values)
        if known:
            cut = cut[(cut != self.tiles.cpu()[self._nearest(cut)]).any(1)]
        new, counts = np.unique(cut.numpy(), axis=0, return_counts=True)
        new = new[np.argsort(-counts, kind="stable")[: self.classes - known]]
        self.tiles[known : known + len(new)] = torch.from_numpy(new)
        self.known += len(new)

    def code(self, values: Array) -> Tensor:
        return self._nearest(self._cut(values)).view(len(values), -1)

    def values(self, codes: Tensor) -> Array:
        (high, wide), side = self.grid, self.side
        blocks = self.tiles.cpu().numpy().astype(np.uint8)[codes.cpu().numpy()]
        blocks = blocks.reshape(len(codes), high, wide, side, side, -1).swapaxes(2, 3)
        pictures: Array = blocks.reshape(len(codes), high * side, wide * side, -1)
        return pictures[:, : self.shape[0], : self.shape[1]]


class Vector(nn.Module):
    """A leaf of numbers, float32 [rows, size]. Its mean change is predicted, with no noise."""

    def __init__(self, space: Box) -> None:
        super().__init__()
        self.space = space
        self.inputs = self.outputs = math.prod(space.shape)
        self.scale, self.change = Scale(self.inputs), Scale(self.inputs)

    def code(self, values: Array) -> Tensor:
        return torch.from_numpy(values.astype(np.float32).reshape(len(values), -1))

    def values(self, codes: Tensor) -> Array:
        space = self.space
        values: Array = codes.cpu().numpy().reshape(len(codes), *space.shape).clip(space.low, space.high)
        return (values if np.issubdtype(space.dtype, np.floating) else values.round()).astype(space.dtype)

    def meet(self, values: Array) -> None:
        """As for `Cells`."""

    def features(self, codes: Tensor) -> Tensor:
        scaled: Tensor = self.scale(codes)
        return scaled

    def count(self, before: Tensor, moves: Tensor, after: Tensor) -> None:
        self.scale.update(before)
        self.change.update(after - before)

    def predict(self, outputs: Tensor, before: Tensor, moves: Tensor, linear: Tensor) -> Tensor:
        """The standardised change. `linear` is its part that is linear in all seats' numbers and actions."""
        return outputs + linear

    def loss(self, change: Tensor, before: Tensor, after: Tensor, balance: float) -> Tensor:
        losses = nn.functional.smooth_l1_loss(change, self.change(after - before), reduction="none", beta=0.1)
        return losses.sum(1) / math.sqrt(self.inputs)

    def choose(self, change: Tensor, before: Tensor, generator: torch.Generator | None) -> Tensor:
        return before + self.change.undo(change)

    def misses(self, guess: Tensor, before: Tensor, after: Tensor) -> tuple[float, float]:
        return float((guess - after).abs().sum()), float((before - after).abs().sum())


Part = Cells | Vector


def part(leaf: spaces.Leaf, tiles: int, moves: int) -> Part:
    """A uint8 Box of three axes, with up to four channels last, is a picture."""
    if not isinstance(leaf, Box):
        kind = Grid if len(spaces.shape(leaf)) == 2 else Cells
        return kind(leaf, spaces.choices(leaf), spaces.shape(leaf), moves)
    if leaf.dtype == np.uint8 and len(leaf.shape) == 3 and leaf.shape[2] <= 4:
        return Tiles(leaf, tiles, moves)
    return Vector(leaf)
