"""The networks that every learner and model shares."""

import math
from itertools import pairwise
from typing import Any

import torch
from torch import Generator, Tensor, nn

from marlwire.errors import BadInput
from marlwire_services.learning.features import Image
from marlwire_services.learning.settings import NetworkSettings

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

    def undo(self, scaled: Tensor) -> Tensor:
        return scaled * self.std + self.mean


class Network(nn.Module):
    """A ReLU MLP on standardised features, with two convolutions before it for each image among them.

    Callers apply `scale` themselves, once for many passes over the same rows. Only the layers are on the
    device: what goes in and what comes out is on the CPU.
    """

    def __init__(
        self, inputs: int, images: list[Image], settings: NetworkSettings, outputs: int, generator: Generator
    ) -> None:
        super().__init__()
        self.images, self.device = images, device(settings.device)
        self.convolutions = nn.ModuleList(_convolutions(image.shape[0]) for image in images)
        widths = [self._see(torch.zeros(1, inputs)).shape[1], *settings.hidden]
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise(widths))
        self.head = nn.Linear(widths[-1], outputs)
        initialise(self, [self.head], generator)
        self.to(self.device)
        self.scale = Scale(inputs)

    def _see(self, rows: Tensor) -> Tensor:
        if not self.images:
            return rows
        parts, done = [], 0
        for (start, shape), convolutions in zip(self.images, self.convolutions, strict=True):
            end = start + math.prod(shape)
            parts += [rows[:, done:start], convolutions(rows[:, start:end].unflatten(1, shape))]
            done = end
        return torch.cat([*parts, rows[:, done:]], 1)

    def body(self, rows: Tensor) -> Tensor:
        rows = self._see(rows.to(self.device))
        for layer in self.layers:
            rows = layer(rows).relu_()
        return rows

    def forward(self, rows: Tensor) -> Tensor:
        outputs: Tensor = self.head(self.body(rows))
        return outputs.cpu()


class ValuedNetwork(Network):
    """Its last output is a value, standardised by `returns`. An LSTM, if any, adds to the last layer."""

    def __init__(self, *network: Any, generator: Generator, recurrent: bool) -> None:
        super().__init__(*network, generator=generator)  # type: ignore[misc]
        width, self.returns = self.head.in_features, Scale(1)
        self.memory_size = 2 * width * recurrent
        if recurrent:
            self.core = nn.LSTM(width, width)
            initialise(self.core, [], generator)
            self.core.to(self.device)

    def unroll(self, steps: Tensor, memory: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """The outputs for `steps` [T, B, inputs], and the memory after them."""
        hidden = self.body(steps.flatten(0, 1)).unflatten(0, steps.shape[:2])
        if self.memory_size:
            start = (
                None if memory is None else [h.contiguous() for h in memory.to(self.device)[None].chunk(2, 2)]
            )
            recalled, last = self.core(hidden, start)
            hidden, memory = hidden + recalled, torch.cat(last, 2)[0].cpu()
        return self.head(hidden).cpu(), memory


def initialise(network: nn.Module, heads: list[nn.Module], generator: Generator) -> None:
    """Every layer's first weights come from the generator. Heads start at zero."""
    for layer in network.modules():
        if isinstance(layer, nn.Linear | nn.Conv2d | nn.LSTM | nn.GRUCell):
            for weight in layer.parameters():
                if weight.ndim > 1:
                    nn.init.orthogonal_(weight, 0.0 if layer in heads else 1.0, generator)
                else:
                    nn.init.zeros_(weight)


def device(name: str) -> torch.device:
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise BadInput(f"torch cannot use the device {name!r}: {str(error).splitlines()[0]}") from None


def _convolutions(channels: int) -> nn.Module:
    first, second = nn.Conv2d(channels, IMAGE_CHANNELS, 4, 2), nn.Conv2d(IMAGE_CHANNELS, IMAGE_CHANNELS, 4, 2)
    return nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), nn.Flatten())
