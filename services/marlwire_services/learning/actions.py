"""Distributions over a seat's actions, and the conversions between a game's actions and the networks'."""

import math
from typing import Any

import numpy as np
import torch
from gymnasium import Space
from gymnasium.spaces import Box
from torch import Generator, Tensor

from marlwire import spaces
from marlwire.data import Array

ILLEGAL_LOGIT = -1e9
LOG_STD_RANGE = (-5.0, 1.0)
EDGE = 1 - 1e-4


class Categorical:
    """Independent choices. An action is int64 [rows, parts]."""

    def __init__(self, logits: Tensor, counts: list[int], mask: Tensor | None) -> None:
        if mask is not None:
            logits = logits.masked_fill(~mask, ILLEGAL_LOGIT)
        # Choices lie along the first axis: torch reduces a short last axis several times more slowly.
        self.parts = [part.log_softmax(0) for part in logits.T.split(counts)]

    @property
    def probabilities(self) -> Tensor:
        return torch.cat(self.parts).exp().T

    def mode(self) -> Tensor:
        return torch.stack([part.max(0).indices for part in self.parts], 1)

    def sample(self, generator: Generator) -> Tensor:
        draws = []
        for part in self.parts:
            gumbel = -(-torch.rand(part.shape, generator=generator).clamp_min(1e-20).log()).log()
            draws.append((part + gumbel).max(0).indices)
        return torch.stack(draws, 1)

    def log_prob(self, actions: Tensor) -> Tensor:
        return torch.cat([part.gather(0, actions.T[i, None]) for i, part in enumerate(self.parts)]).sum(0)

    def entropy(self) -> Tensor:
        log_p = torch.cat(self.parts)
        return -(log_p.exp() * log_p).sum(0)

    def relaxed(self, generator: Generator | None) -> tuple[Tensor, Tensor]:
        """A differentiable action for a critic, and the entropy: here the expected one-hot action."""
        return self.probabilities, self.entropy()

    def imitation_loss(self, targets: Tensor, generator: Generator) -> Tensor:
        """Cross-entropy against probabilities or one-hot actions."""
        return -(targets.T * torch.cat(self.parts)).sum(0)


class Gaussian:
    """A diagonal Gaussian whose bounded axes are squashed by tanh. An action is float32 [rows, axes]."""

    def __init__(self, mean: Tensor, log_std: Tensor, bounded: Tensor) -> None:
        self.mean, self.log_std, self.bounded = mean, log_std.clamp(*LOG_STD_RANGE), bounded

    def _squash(self, raw: Tensor) -> Tensor:
        return torch.where(self.bounded, raw.tanh(), raw)

    def _draw(self, generator: Generator) -> Tensor:
        return self.mean + self.log_std.exp() * torch.randn(self.mean.shape, generator=generator)

    def _standard(self, raw: Tensor) -> Tensor:
        return (raw - self.mean) / self.log_std.exp()

    def _normal(self, z: Tensor) -> Tensor:
        """The log density along each axis, before squashing."""
        return -0.5 * z**2 - self.log_std - 0.5 * math.log(2 * math.pi)

    def _log_density(self, raw: Tensor) -> Tensor:
        log_slope = 2 * (math.log(2) - raw - torch.nn.functional.softplus(-2 * raw))
        return (self._normal(self._standard(raw)) - self.bounded * log_slope).sum(1)

    def mode(self) -> Tensor:
        return self._squash(self.mean)

    def sample(self, generator: Generator) -> Tensor:
        return self._squash(self._draw(generator))

    def log_prob(self, actions: Tensor) -> Tensor:
        return self._log_density(torch.where(self.bounded, actions.clamp(-EDGE, EDGE).atanh(), actions))

    def entropy(self) -> Tensor:
        """Before squashing."""
        return (self.log_std + 0.5 * math.log(2 * math.pi * math.e)).sum(1)

    def relaxed(self, generator: Generator | None) -> tuple[Tensor, Tensor]:
        """A differentiable draw and its negative log density; with no generator, the mode and zero."""
        if generator is None:
            return self.mode(), torch.zeros(len(self.mean))
        raw = self._draw(generator)
        return self._squash(raw), -self._log_density(raw)

    def imitation_loss(self, targets: Tensor, generator: Generator) -> Tensor:
        """The energy score, which unlike a likelihood stays bounded for a deterministic partner."""
        first, second = self.sample(generator), self.sample(generator)
        return ((first - targets).abs() + (second - targets).abs() - (first - second).abs()).sum(1)


class Clipped(Gaussian):
    """For PPO: bounded axes are clipped, since under tanh a policy gradient hardly reaches a bound."""

    def _squash(self, raw: Tensor) -> Tensor:
        return torch.where(self.bounded, raw.clamp(-1, 1), raw)

    def log_prob(self, actions: Tensor) -> Tensor:
        """An action on a bound has all the probability that lies beyond it."""
        z = self._standard(actions)
        inside, beyond = self._normal(z), torch.special.log_ndtr(-z * actions.sign())
        log_prob: Tensor = torch.where(self.bounded & (actions.abs() >= EDGE), beyond, inside).sum(1)
        return log_prob


class Actions:
    """One action space as the networks see it: indices, or numbers with the bounds moved to -1 and 1."""

    def __init__(self, space: Space[Any], initial_std: float = 1.0, clipped: bool = False) -> None:
        self.continuous = Clipped if clipped else Gaussian
        self.space, self.counts, self.initial_log_std = space, spaces.choices(space), math.log(initial_std)
        self.size = self.outputs = sum(self.counts)
        if isinstance(space, Box):
            self.low, self.high = space.low.ravel().astype(float), space.high.ravel().astype(float)
            bounded = (space.bounded_below & space.bounded_above).ravel() & (self.low < self.high)
            low, high = np.where(bounded, self.low, -1), np.where(bounded, self.high, 1)
            self.centre, self.radius = (high + low) / 2, (high - low) / 2
            self.bounded = torch.from_numpy(bounded)
            self.size, self.outputs = len(bounded), 2 * len(bounded)

    def distribution(self, outputs: Tensor, mask: Tensor | None) -> Categorical | Gaussian:
        if self.counts:
            return Categorical(outputs, self.counts, mask)
        return self.continuous(
            outputs[:, : self.size], outputs[:, self.size :] + self.initial_log_std, self.bounded
        )

    def from_game(self, actions: Array) -> Tensor:
        if self.counts:
            return torch.from_numpy(spaces.to_indices(self.space, actions))
        return torch.from_numpy((actions.reshape(len(actions), -1) - self.centre) / self.radius).float()

    def to_game(self, actions: Tensor) -> Array:
        if self.counts:
            return spaces.from_indices(self.space, actions.numpy())
        values: Array = np.clip(self.centre + self.radius * actions.numpy(), self.low, self.high)
        if np.issubdtype(self.space.dtype, np.integer):
            values = values.round()
        return values.reshape(len(values), *spaces.shape(self.space)).astype(self.space.dtype)

    def features(self, actions: Array) -> Tensor:
        """The game's actions as float32 [rows, size], one-hot if discrete."""
        converted = self.from_game(actions)
        if not self.counts:
            return converted
        starts = torch.from_numpy(spaces.starts(self.counts))
        return torch.zeros(len(actions), self.size).scatter_(1, converted + starts, 1.0)
