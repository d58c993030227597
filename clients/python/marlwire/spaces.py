"""Gymnasium spaces as flat lists of arrays.

A value of a Dict or Tuple space is its leaves, depth first, in the space's own order.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

from marlwire.data import Array, View
from marlwire.errors import BadInput
from marlwire.spec import Seat

Leaf = Box | Discrete[Any] | MultiDiscrete | MultiBinary
LEAF_TYPES = (Box, Discrete, MultiDiscrete, MultiBinary)


def leaves(space: Space[Any]) -> list[Leaf]:
    if isinstance(space, LEAF_TYPES):
        return [space]
    if isinstance(space, Dict):
        return [leaf for part in space.spaces.values() for leaf in leaves(part)]
    if isinstance(space, Tuple):
        return [leaf for part in space.spaces for leaf in leaves(part)]
    raise BadInput(
        f"{type(space).__name__} spaces are not supported; "
        "use Box, Discrete, MultiDiscrete, MultiBinary, Dict or Tuple"
    )


def flatten(space: Space[Any], value: Any) -> list[Any]:
    """The leaves of one value or of a batch."""
    if isinstance(space, Dict):
        return [leaf for key, part in space.spaces.items() for leaf in flatten(part, value[key])]
    if isinstance(space, Tuple):
        return [leaf for part, item in zip(space.spaces, value, strict=True) for leaf in flatten(part, item)]
    return [value]


def nest(space: Space[Any], values: Iterator[Any]) -> Any:
    """The inverse of `flatten`."""
    if isinstance(space, Dict):
        return {key: nest(part, values) for key, part in space.spaces.items()}
    if isinstance(space, Tuple):
        return tuple(nest(part, values) for part in space.spaces)
    return next(values)


def choices(space: Space[Any]) -> list[int]:
    """How many options each part of a discrete space has; empty for a Box."""
    if isinstance(space, Discrete):
        return [int(space.n)]
    if isinstance(space, MultiDiscrete):
        return [int(n) for n in space.nvec.flat]
    if isinstance(space, MultiBinary):
        return [2] * int(np.prod(space.shape))
    return []


def limits(space: Space[Any]) -> tuple[Any, Any]:
    """The least and the greatest value of a leaf."""
    if isinstance(space, Discrete):
        return int(space.start), int(space.start) + int(space.n) - 1
    if isinstance(space, MultiDiscrete):
        return space.start, space.start.astype(np.int64) + space.nvec.astype(np.int64) - 1
    return (space.low, space.high) if isinstance(space, Box) else (0, 1)


def starts(counts: list[int]) -> Array:
    """Where each part's options begin in a mask or a row of probabilities."""
    return np.cumsum([0, *counts[:-1]])


def to_indices(space: Space[Any], values: Array) -> Array:
    """Discrete values as int64 [rows, parts], each part counted from 0."""
    return (values.astype(np.int64) - getattr(space, "start", 0)).reshape(len(values), -1)


def from_indices(space: Space[Any], indices: Array) -> Array:
    values: Array = indices.reshape(len(indices), *shape(space)) + getattr(space, "start", 0)
    return values.astype(space.dtype)


def shape(space: Space[Any]) -> tuple[int, ...]:
    return space.shape or ()


def blank(space: Space[Any], *lead: int) -> Array:
    """Filler for rows in which a seat is absent: zeros, or a discrete space's first value."""
    return np.full((*lead, *shape(space)), getattr(space, "start", 0), space.dtype)


def blank_view(seat: Seat, *lead: int) -> View:
    mask = np.ones((*lead, sum(choices(seat.action_space))), bool) if seat.masked else None
    return View([blank(leaf, *lead) for leaf in leaves(seat.observation_space)], mask)
