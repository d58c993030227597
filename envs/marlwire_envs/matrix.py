"""Games of one simultaneous move, given by a table of payoffs."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from pydantic import BaseModel, ConfigDict

from marlwire.data import Array, Frame, View
from marlwire.errors import BadInput
from marlwire.spec import GameSpec, Seat
from marlwire_envs.game import Batch, Game

ROCK_PAPER_SCISSORS = [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    payoffs: list[Any]
    """[actions of seat 0][actions of seat 1]...[seats], or seat 0's payoffs in a zero-sum game of two."""


class Matrix(Game):
    def __init__(self, payoffs: list[Any]) -> None:
        self.table = table = _table(payoffs)
        seats = tuple(
            Seat(f"player_{i}", Box(0, 1, (1,), np.float32), Discrete(count))
            for i, count in enumerate(table.shape[:-1])
        )
        self.spec = GameSpec(seats, saves_state=True, symmetric=_symmetric(table), payoffs=table)

    def batch(self, size: int, held_out: bool) -> Batch:
        return MatrixBatch(self.table)


class MatrixBatch(Batch):
    """Every unfinished episode is at its start, so a saved state is a single 0."""

    def __init__(self, table: Array) -> None:
        self.table = table

    def reset(self, rows: Array, seeds: Array) -> Frame:
        return _frame(np.zeros((len(rows), self.table.shape[-1])), over=False)

    def step(self, rows: Array, actions: list[Array]) -> Frame:
        return _frame(self.table[tuple(actions)], over=True)

    def save(self, rows: Array) -> Array:
        return np.zeros((len(rows), 1))

    def restore(self, rows: Array, states: Array) -> Frame:
        return self.reset(rows, states)


def _frame(rewards: Array, over: bool) -> Frame:
    return Frame(
        views=[View([np.ones((len(rewards), 1), np.float32)]) for _ in rewards.T],
        active=np.full(rewards.shape, not over),
        rewards=rewards.astype(np.float32),
        terminated=np.full(rewards.shape, over),
    )


def _table(payoffs: list[Any]) -> Array:
    shape = _shape(payoffs, "env_args.payoffs")
    table = np.array(payoffs, np.float64)
    if len(shape) == 2:
        return np.stack([table, 0 - table], axis=-1)
    if len(shape) == 1:
        raise BadInput("env_args.payoffs must be a table, as in [[1, -1], [-1, 1]], not one list of numbers")
    if shape[-1] != len(shape) - 1:
        raise BadInput(
            f"env_args.payoffs has the actions of {len(shape) - 1} players, "
            f"so each cell needs {len(shape) - 1} payoffs, not {shape[-1]}"
        )
    return table


def _shape(value: Any, key: str) -> tuple[int, ...]:
    """Checks nested lists, so that an error can name the entry."""
    if not isinstance(value, list):
        if type(value) not in (int, float) or not abs(value) <= float(np.finfo(np.float32).max):
            raise BadInput(f"{key} is {value!r}, not a finite number")
        return ()
    if not value:
        raise BadInput(f"{key} is empty")
    shapes = [_shape(item, f"{key}[{i}]") for i, item in enumerate(value)]
    for i, shape in enumerate(shapes):
        if shape != shapes[0]:
            raise BadInput(f"{key} is ragged: entry {i} has the shape {shape}, and entry 0 has {shapes[0]}")
    return (len(value), *shapes[0])


def _symmetric(table: Array) -> bool:
    """Whether players who change seats keep their payoffs. Swaps with seat 0 generate every reseating."""
    for seat in range(1, table.shape[-1]):
        order = np.arange(table.shape[-1])
        order[[0, seat]] = seat, 0
        if not np.array_equal(table, table.swapaxes(0, seat)[..., order]):
            return False
    return True
