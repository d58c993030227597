"""The networks that every learner and model shares."""

import math
from itertools import pairwise

import torch
from torch import Generator, Tensor, nn

from marlwire_services.learning.features import Image

IMAGE_CHANNELS = 16


class Scale(nn.Module):
    """Running mean and deviation of a stream of rows. The first batch sets them; later ones move them."""

    mean: Tensor
    std: Tensor
    count: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("std", torch.ones(size))
        self.register_buffer("count", torch.zeros((), dtype=torch.float64))

    def update(self, rows: Tensor) -> None:
        known = self.count > 0
        self.count += len(rows)
        weight = len(rows) / float(self.count)
        mean = rows.mean(0)
        shift = mean - self.mean
        old = known * (self.std**2 + weight * shift**2)
        self.std.copy_(((1 - weight) * old + weight * ((rows - mean) ** 2).mean(0)).sqrt().clamp_min(1e-4))
        self.mean += weight * shift

    def forward(self, rows: Tensor) -> Tensor:
        return ((rows - self.mean) / self.std).clamp(-10, 10)


class Network(nn.Module):
    """A ReLU MLP on standardised features, with two convolutions before it for each image among them.

    Callers apply `scale` themselves, once for many passes over the same rows.
    """

    def __init__(
        self, inputs: int, images: list[Image], hidden: list[int], outputs: int, generator: Generator
    ) -> None:
        super().__init__()
        self.scale = Scale(inputs)
        self.images = images
        self.convolutions = nn.ModuleList(_convolutions(image.shape[0]) for image in images)
        width = self._see(torch.zeros(1, inputs)).shape[1]
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise([width, *hidden]))
        self.head = nn.Linear([width, *hidden][-1], outputs)
        for layer in self.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d) and layer.bias is not None:
                nn.init.orthogonal_(layer.weight, 0.0 if layer is self.head else 1.0, generator)
                nn.init.zeros_(layer.bias)

    def _see(self, rows: Tensor) -> Tensor:
        if not self.images:
            return rows
        parts, done = [], 0
        for (start, shape), convolutions in zip(self.images, self.convolutions, strict=True):
            end = start + math.prod(shape)
            parts += [rows[:, done:start], convolutions(rows[:, start:end].unflatten(1, shape))]
            done = end
        return torch.cat([*parts, rows[:, done:]], 1)

    def forward(self, rows: Tensor) -> Tensor:
        rows = self._see(rows)
        for layer in self.layers:
            rows = layer(rows).relu_()
        outputs: Tensor = self.head(rows)
        return outputs


def _convolutions(channels: int) -> nn.Module:
    first, second = nn.Conv2d(channels, IMAGE_CHANNELS, 4, 2), nn.Conv2d(IMAGE_CHANNELS, IMAGE_CHANNELS, 4, 2)
    return nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), nn.Flatten())
