"""How far a partner model is from the partner: from 0 for a perfect model to 1 for the worst."""

from collections.abc import Iterable
from itertools import combinations, product
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box

from marlwire import spaces
from marlwire.data import Array


def total_variation(space: Space[Any], first: Array, second: Array) -> float:
    """Between two tables of probabilities, averaged over the rows and the parts of an action."""
    return float(np.abs(first - second).sum(1).mean() / 2 / len(spaces.choices(space)))


def mismatch(space: Space[Any], first: Array, second: Array) -> float:
    """The share of discrete choices that differ, or the mean gap over a Box's width (2 if unbounded)."""
    if not isinstance(space, Box):
        return float((first != second).mean())
    width = space.high.astype(float) - space.low
    width = np.where(np.isfinite(width) & (width > 0), width, 2)
    return float(np.minimum(np.abs(first.astype(float) - second) / width, 1).mean())


def energy_distance(space: Space[Any], partner: list[Array], model: list[Array]) -> float:
    """The root of half the energy distance under `mismatch`, from two or more draws of each per state.

    Unlike a mismatch it is near 0 for a perfect model of a stochastic partner. Between two-way choices it
    equals the total variation.
    """
    spread = _mean_mismatch(space, combinations(partner, 2)) + _mean_mismatch(space, combinations(model, 2))
    return float(np.sqrt(max(_mean_mismatch(space, product(partner, model)) - spread / 2, 0)))


def distance_to_probabilities(space: Space[Any], partner: Array, model: list[Array]) -> float:
    """`energy_distance` with the partner's side worked out exactly from its probabilities."""
    counts = spaces.choices(space)
    columns = [spaces.to_indices(space, draw) + spaces.starts(counts) for draw in model]
    apart = 1 - np.mean([np.take_along_axis(partner, drawn, axis=1) for drawn in columns])
    spread = 1 - (partner**2).sum(1).mean() / len(counts) + _mean_mismatch(space, combinations(model, 2))
    return float(np.sqrt(max(apart - spread / 2, 0)))


def _mean_mismatch(space: Space[Any], pairs: Iterable[tuple[Array, Array]]) -> float:
    return float(np.mean([mismatch(space, *pair) for pair in pairs]))
