"""The one loop that plays every episode, given a world and one policy per seat."""

from collections.abc import AsyncIterator, Sequence
from typing import Protocol

import numpy as np

from marlwire.calls import together
from marlwire.data import Array, Frame
from marlwire.environment_client import EnvironmentClient


class SeatPolicy(Protocol):
    async def act(self, step: int, frame: Frame) -> Array:
        """An action for every row of the frame, with filler where the seat is inactive."""


class Table:
    """A batch of episodes in a world, and where they stand. The batch is named after its purpose."""

    def __init__(self, world: EnvironmentClient, batch: str, frame: Frame) -> None:
        self.world, self.batch, self.frame = world, batch, frame
        self.purpose = batch

    @property
    def finished(self) -> Array:
        return np.flatnonzero(~self.frame.active.any(1))

    async def restart(self, rows: Array, seeds: Array) -> None:
        fresh = await self.world.reset(self.batch, seeds, self.purpose, rows.tolist())
        self.frame = _overlay(self.frame, rows, fresh)

    async def play(
        self, policies: Sequence[SeatPolicy], steps: int
    ) -> AsyncIterator[tuple[list[Array], Frame]]:
        """Each step's actions and the frame that follows, until `steps` are played or no episode is left."""
        for step in range(steps):
            live: Array = np.asarray(self.frame.active.any(1))
            if not live.any():
                return
            actions = await together(policy.act(step, self.frame) for policy in policies)
            if live.all():
                self.frame = await self.world.step(self.batch, actions, self.purpose)
            else:
                moved = await self.world.step(self.batch, [a[live] for a in actions], self.purpose)
                self.frame = _overlay(self.frame, live, moved)
            yield actions, self.frame


def _overlay(old: Frame, rows: Array, new: Frame) -> Frame:
    """`new` in those rows; the others stand still and earn nothing."""

    def lay(base: Array, values: Array) -> Array:
        base = base.copy()
        base[rows] = values
        return base

    return Frame(
        [
            was.like(list(map(lay, was.arrays, now.arrays)))
            for was, now in zip(old.views, new.views, strict=True)
        ],
        lay(old.active, new.active),
        lay(np.zeros_like(old.rewards), new.rewards),
        lay(np.zeros_like(old.terminated), new.terminated),
        new.metrics,
        None if old.states is None or new.states is None else lay(old.states, new.states),
    )
