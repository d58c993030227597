"""Observations as flat vectors for the networks. Nothing here is learned."""

from typing import NamedTuple

import numpy as np
import torch
from gymnasium.spaces import Box

from marlwire import spaces
from marlwire.data import Array, View
from marlwire.spec import Entities, Seat

IMAGE_SIDES = (16, 40)
"""A Box of three axes is an image when two of them reach the first; it is pooled down to the second."""


class Image(NamedTuple):
    """Where an image lies in a feature vector."""

    start: int
    shape: tuple[int, int, int]


class Features:
    """One seat's observation. Discrete leaves become one-hot; declared entities are put nearest first."""

    def __init__(self, seat: Seat) -> None:
        self.seat = seat
        self.leaves = spaces.leaves(seat.observation_space)
        self.images: list[Image] = []
        blank, start = spaces.blank_view(seat, 1), 0
        for leaf, value in zip(self.leaves, blank.leaves, strict=True):
            encoded = _encode(leaf, value)
            if encoded.ndim == 4:
                self.images.append(Image(start, encoded.shape[1:]))
            start += encoded.size
        self.size = self(blank)[0].shape[1]

    def __call__(self, view: View) -> tuple[Array, Array | None]:
        """The features [rows, size], and the partners' order [rows, partners] if they are entities."""
        rows = len(view)
        parts = [_encode(*pair).reshape(rows, -1) for pair in zip(self.leaves, view.leaves, strict=True)]
        flat = np.concatenate(parts, axis=1)
        return _order_entities(flat, self.seat.entities) if self.seat.entities else (flat, None)


class JointFeatures:
    """A central critic's input: the seat's own features, then each partner's, with its action if given."""

    def __init__(self, seats: tuple[Seat, ...], index: int, action_sizes: list[int] | None = None) -> None:
        self.order = [index, *(j for j in range(len(seats)) if j != index)]
        self.parts = [Features(seats[j]) for j in self.order]
        self.images: list[Image] = []
        self.size = 0
        for part, action_size in zip(self.parts, [0, *(action_sizes or [0] * len(seats))], strict=False):
            self.images += [Image(self.size + start, shape) for start, shape in part.images]
            self.size += part.size + action_size

    def __call__(self, views: list[View], partner_actions: list[Array] | None = None) -> Array:
        (own, order), *partners = (part(views[j]) for part, j in zip(self.parts, self.order, strict=True))
        blocks = [features for features, _ in partners]
        if partner_actions:
            blocks = [np.hstack(pair) for pair in zip(blocks, partner_actions, strict=True)]
        if order is not None:
            blocks = [_pick(np.stack(blocks, axis=1), order).reshape(len(own), -1)]
        return np.hstack([own, *blocks])


def _encode(leaf: spaces.Leaf, values: Array) -> Array:
    if not isinstance(leaf, Box):
        counts = spaces.choices(leaf)
        encoded = np.zeros((len(values), sum(counts)), np.float32)
        np.put_along_axis(encoded, spaces.to_indices(leaf, values) + spaces.starts(counts), 1, axis=1)
        return encoded
    if len(leaf.shape) != 3 or sorted(leaf.shape)[1] < IMAGE_SIDES[0]:
        return values.astype(np.float32, copy=False).reshape(len(values), -1)
    image = np.moveaxis(values, 1 + int(np.argmin(leaf.shape)), 1)
    height, width = (min(side, IMAGE_SIDES[1]) for side in image.shape[2:])
    pooled = [
        torch.nn.functional.adaptive_avg_pool2d(torch.from_numpy(chunk.astype(np.float32)), (height, width))
        for chunk in np.split(image, range(64, len(image), 64))
    ]
    return torch.cat(pooled).numpy()


def _pick(blocks: Array, order: Array) -> Array:
    """`blocks` [rows, count, width], each row in its own order."""
    rows, count, width = blocks.shape
    picked: Array = blocks.reshape(-1, width).take(order + count * np.arange(rows)[:, None], axis=0)
    return picked


def _order_entities(flat: Array, groups: tuple[Entities, ...]) -> tuple[Array, Array | None]:
    """Sorts each group in place, and appends each entity's distance from the seat and its nearest partner."""
    rows, extras, points, partner_order, partners = len(flat), [], [], None, None
    for group in groups:
        span = slice(group.start, group.start + group.count * group.width)
        offsets = flat[:, span].reshape(rows, group.count, group.width)
        distance = np.sqrt(sum(offsets[..., axis] ** 2 for axis in range(group.width)))
        order = distance.argsort(axis=1, kind="stable")
        offsets = _pick(offsets, order)
        flat[:, span] = offsets.reshape(rows, -1)
        extras.append(_pick(distance[..., None], order)[..., 0])
        # With the rows last, NumPy's inner loops are the long ones.
        rows_last = np.ascontiguousarray(offsets.T)
        if group.partners:
            partner_order, partners = order, rows_last
        else:
            points.append(rows_last)
    for things in points:
        if partners is not None and len(things) == len(partners):
            extras.append(np.sqrt(((things[:, None] - partners[:, :, None]) ** 2).sum(0).min(0)).T)
    return np.hstack([flat, *extras]), partner_order
