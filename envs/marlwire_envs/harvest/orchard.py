"""The map, and its geometry as tables.

A cell is `y * WIDTH + x`, with y running down, or OUT for a tagged player. A pose is `4 * cell + facing`,
and facings run clockwise from up.
"""

import numpy as np

from marlwire.data import Array

EMPTY, APPLE, SELF, OTHER, WALL = range(5)
FORWARD, RIGHT, BACK, LEFT, TURN_RIGHT, TURN_LEFT, TAG, IDLE = range(8)
WIDTH, HEIGHT = 11, 9
OUT = WIDTH * HEIGHT
SIDE = 10
"""A view is [sideways, ahead], with its owner at [MIDDLE, 0]."""
MIDDLE = 5
UNSEEN = SIDE * SIDE
"""The place, in a flattened view, of all that is out of sight."""

# Points in the plane are complex numbers; multiplying by 1j turns right.
POINTS = np.append((np.arange(WIDTH) + 1j * np.arange(HEIGHT)[:, None]).ravel(), 99 + 99j)
HEADINGS = np.array([-1j, 1, 1j, -1])
OFFSETS = np.arange(SIDE) + 1j * (np.arange(SIDE)[:, None] - MIDDLE)
"""Of each place in a view: cells ahead + 1j * cells to the right."""

_CELL, _FACING = np.divmod(np.arange(4 * (OUT + 1)), 4)
_AT, _HEADING, _PRESENT = POINTS[_CELL, None], HEADINGS[_FACING, None], _CELL[:, None] != OUT


def neighbours(points: Array) -> Array:
    """[point, point]: 1 within radius 2, and 0 beyond."""
    near: Array = abs(points[:, None] - points) <= 2
    return near.astype(np.float64)


def _within(points: Array, margin: int) -> Array:
    """Whether points lie on the floor, or no more than `margin` cells outside it."""
    offset = points - POINTS[OUT // 2]
    within: Array = (abs(offset.real) <= WIDTH // 2 + margin) & (abs(offset.imag) <= HEIGHT // 2 + margin)
    return within


def _moves() -> Array:
    target = _AT + _HEADING * np.array([1, 1j, -1, -1j, 0, 0, 0, 0])
    cell = np.where(_within(target, 0), target.imag * WIDTH + target.real, _CELL[:, None])
    poses: Array = 4 * cell.astype(np.intp) + _FACING[:, None]
    return poses


def _backdrops() -> Array:
    points = _AT + _HEADING * np.append(OFFSETS, 0)
    return np.where(_within(points, 1) & ~_within(points, 0), WALL, EMPTY).astype(np.uint8)


_relative = (POINTS - _AT) / _HEADING
_ahead, _sideways = _relative.real.astype(np.intp), _relative.imag.astype(np.intp) + MIDDLE
_in_sight = _PRESENT & (_ahead >= 0) & (_ahead < SIDE) & (_sideways >= 0) & (_sideways < SIDE)
_from_centre = POINTS - POINTS[OUT // 2]

TREES = np.flatnonzero(abs(_from_centre.real) + abs(_from_centre.imag) <= 2)
"""The cells where apples grow."""
NEIGHBOURS = neighbours(POINTS[TREES])
MOVED = _moves()
"""[pose, action]: the pose after a move that nobody blocks."""
TURNED = 4 * _CELL[:, None] + (_FACING[:, None] + _PRESENT * np.array([0, 0, 0, 0, 1, -1, 0, 0])) % 4
"""[pose, action]"""
PLACE = np.where(_in_sight, _sideways * SIDE + _ahead, UNSEEN)
"""[pose, cell]: where the cell is in the flattened view."""
BEAM = _in_sight & (_ahead == 1) & (abs(_sideways - MIDDLE) <= 1)
"""[pose, cell]"""
BACKDROP = _backdrops()
"""[pose, UNSEEN + 1]: the flattened view with only the walls in it."""
