"""Who answers for a seat: its real agent, or its model for the first n_j steps."""

from dataclasses import dataclass, field

import numpy as np

from marlwire import spaces
from marlwire.agent import Query
from marlwire.agent_client import AgentClient
from marlwire.data import Answer, Array, Frame, Lesson, View
from marlwire.seeds import derive
from marlwire_services.runner.models import Model


@dataclass
class Real:
    """A real agent at one version."""

    client: AgentClient
    version: int
    memory_size: int

    async def ask(self, query: Query, purpose: str) -> Answer:
        return await self.client.act(query, self.version, purpose)


@dataclass
class Memory:
    """A recurrent agent's memory at one table, and the steps there that it has not been shown yet."""

    values: Array
    missed: list[tuple[View, Array]] = field(default_factory=list)

    def forget(self, rows: Array) -> None:
        self.values[rows] = 0
        for _, active in self.missed:
            active[rows] = False
        self.missed = [(view, active) for view, active in self.missed if active.any()]


@dataclass
class Adaptive:
    """One seat for one play. With no model it is simply the real agent."""

    index: int
    real: Real
    memory: Memory
    purpose: str
    seed: int
    greedy: bool
    model: Model | None = None
    horizon: int = 0

    async def act(self, step: int, frame: Frame) -> Array:
        active, view, seed = frame.active[:, self.index], frame.views[self.index], derive(self.seed, step)
        actions = spaces.blank(self.real.client.seat.action_space, len(active))
        if not active.any():
            return actions
        rows = slice(None) if active.all() else active
        if self.model and step < self.horizon:
            if self.real.memory_size:
                self.memory.missed.append((view, active.copy()))
            answer = await self.model.ask(Query(self.model.shown(frame.views)[rows], seed), self.purpose)
        else:
            for age, missed in enumerate(self.memory.missed):
                await self._ask(*missed, derive(seed, age))
            self.memory.missed.clear()
            answer = await self._ask(view, rows, seed)
            if self.model:
                self.model.overhear(Lesson(self.model.shown(frame.views)[rows], answer.actions))
        actions[rows] = answer.actions
        return actions

    async def _ask(self, view: View, rows: Array | slice, seed: int) -> Answer:
        memory = self.memory.values[rows] if self.real.memory_size else None
        answer = await self.real.ask(Query(view[rows], seed, self.greedy, memory=memory), self.purpose)
        if answer.memory is not None:
            self.memory.values[rows] = answer.memory
        return answer


def blank_memory(real: Real, rows: int) -> Memory:
    return Memory(np.zeros((rows, real.memory_size), np.float32))
