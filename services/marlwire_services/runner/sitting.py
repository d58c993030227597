"""A table with its players, kept from one play to the next.

Not every game can save its state, but every episode follows from its seed and its actions. So a
checkpoint holds those, and the episodes under way are played again from them.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from marlwire import spaces
from marlwire.data import Array, Frame
from marlwire.environment_client import EnvironmentClient
from marlwire.spec import Seat
from marlwire_services.runner.lineup import Lineup
from marlwire_services.runner.play import Table


@dataclass
class Sitting:
    table: Table
    lineups: list[Lineup]
    seeds: Array
    returns: Array
    """So far in each episode, [episodes, seats]."""
    began: Array
    """For each episode, how many of `moves` came before it."""
    moves: list[list[Array]] = field(default_factory=list)

    @classmethod
    def begin(cls, table: Table, picks: list[Array], seeds: Array) -> Self:
        lineups = [Lineup(ids, np.zeros((len(ids), 0), np.float32)) for ids in picks]
        return cls(table, lineups, seeds, np.zeros(table.frame.rewards.shape), np.zeros(len(seeds), np.int64))

    @property
    def profiles(self) -> Array:
        return np.stack([lineup.picks for lineup in self.lineups], 1).astype(np.uint32)

    async def restart(self, picks: list[Array], seeds: Array) -> None:
        """New episodes in place of the finished ones."""
        if not len(rows := self.table.finished):
            return
        await self.table.restart(rows, seeds[rows])
        for lineup, ids in zip(self.lineups, picks, strict=True):
            lineup.restart(rows, ids[rows])
        self.seeds[rows], self.returns[rows], self.began[rows] = seeds[rows], 0, len(self.moves)
        del self.moves[: self.began.min()]
        self.began -= self.began.min()

    def state(self) -> dict[str, Any]:
        lineups = [vars(replace(lineup, members={})) for lineup in self.lineups]
        moves = [np.stack(actions) for actions in zip(*self.moves, strict=True)]
        table = {"batch": self.table.batch, "report_states": self.table.frame.states is not None}
        return vars(self) | {"table": table, "lineups": lineups, "moves": moves}

    @classmethod
    async def resume(cls, world: EnvironmentClient, state: dict[str, Any]) -> Self:
        batch, seeds, began = state["table"]["batch"], state["seeds"], state["began"]
        moves = [list(actions) for actions in zip(*state["moves"], strict=True)]
        first = await world.reset(batch, seeds, "checkpoint", report_states=state["table"]["report_states"])
        table = Table(world, batch, first)
        table.purpose = "checkpoint"
        for time, actions in enumerate(moves):
            if time and len(rows := np.flatnonzero(began == time)):
                await table.restart(rows, seeds[rows])
            seats = enumerate(zip(world.game.seats, actions, strict=True))
            async for _ in table.play([_Replay(j, seat, a, began > time) for j, (seat, a) in seats], 1):
                pass
        table.purpose = batch
        lineups = [Lineup(**lineup) for lineup in state["lineups"]]
        return cls(table, lineups, seeds, state["returns"], began, moves)


@dataclass
class _Replay:
    """Rows whose episode begins later are only kept busy, with any legal action."""

    index: int
    seat: Seat
    actions: Array
    waiting: Array

    async def act(self, step: int, frame: Frame) -> Array:
        actions, mask, space = self.actions.copy(), frame.views[self.index].mask, self.seat.action_space
        if mask is not None and self.waiting.any():
            parts = np.split(mask[self.waiting], spaces.starts(spaces.choices(space))[1:], axis=1)
            actions[self.waiting] = spaces.from_indices(space, np.stack([p.argmax(1) for p in parts], 1))
        return actions
