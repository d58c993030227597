"""Who plays one seat in each episode at a table, and what they remember."""

from dataclasses import dataclass, field, replace

import numpy as np

from marlwire.agent import Query
from marlwire.agent_client import AgentClient
from marlwire.calls import together
from marlwire.data import Answer, Array, View
from marlwire.seeds import derive


@dataclass
class Real:
    """A real agent at one version. See `Member` in the contract."""

    client: AgentClient
    version: int
    memory_size: int
    id: int
    modelled: bool
    model_version: int
    horizon: int

    async def ask(self, query: Query, purpose: str) -> Answer:
        return await self.client.act(query, self.version, purpose)


@dataclass
class Lineup:
    picks: Array
    """The id of each episode's member."""
    memory: Array
    """As wide as the widest member's; the others use its first columns."""
    missed: list[tuple[View, Array]] = field(default_factory=list)
    """Steps that recurrent members have not been shown yet, and in which rows."""
    agents: list[str] = field(default_factory=list)
    """The names of the agents whose memory it is."""
    members: dict[int, Real] = field(default_factory=dict)

    def cast(self, members: list[Real]) -> None:
        """Episodes that go on with another agent go on with an empty memory."""
        self.members = {member.id: member for member in members}
        if (agents := sorted({member.client.callee.name for member in members})) != self.agents:
            width = max(member.memory_size for member in members)
            self.memory, self.missed, self.agents = np.zeros((len(self.picks), width), np.float32), [], agents

    def restart(self, rows: Array, picks: Array) -> None:
        self.picks[rows], self.memory[rows] = picks, 0
        for _, behind in self.missed:
            behind[rows] = False
        self.missed = [(view, behind) for view, behind in self.missed if behind.any()]

    def each(self, attribute: str, rows: Array | slice = slice(None)) -> Array:
        """That attribute of the member of each of those rows."""
        by_id = np.zeros(max(self.members) + 1, np.int64)
        by_id[list(self.members)] = [getattr(member, attribute) for member in self.members.values()]
        values: Array = by_id[self.picks[rows]]
        return values

    def miss(self, view: View, rows: Array) -> None:
        """`rows` is a mask."""
        if self.memory.shape[1] and (behind := rows & (self.each("memory_size") > 0)).any():
            self.missed.append((view, behind))

    async def catch_up(self, rows: Array, seed: int, purpose: str) -> None:
        """Shows the members of the masked rows the steps that they missed."""
        for age, (view, behind) in enumerate(self.missed):
            if len(due := np.flatnonzero(behind & rows)):
                await self.advance(Query(view[due], derive(seed, age)), due, purpose)
                behind[due] = False
        self.missed = [(view, behind) for view, behind in self.missed if behind.any()]

    async def advance(self, query: Query, rows: Array | slice, purpose: str) -> Answer:
        answer = await self.ask(query, rows, self.memory[rows], purpose)
        if answer.memory is not None:
            self.memory[rows] = answer.memory
        return answer

    async def ask(self, query: Query, rows: Array | slice, memory: Array, purpose: str) -> Answer:
        """One call to each agent that plays any of those rows. Nothing is remembered."""
        first, *others = self.members.values()
        if not others:
            return await first.ask(replace(query, memory=memory if first.memory_size else None), purpose)
        picks, versions = self.picks[rows], self.each("version", rows)
        groups = []
        for real in {member.client: member for member in self.members.values()}.values():
            ids = [member.id for member in self.members.values() if member.client is real.client]
            if len(places := np.flatnonzero(np.isin(picks, ids))):
                groups.append((real, places))

        async def ask(real: Real, places: Array) -> Answer:
            part, kept = query.part(places, real.id), memory[places]
            part.memory = kept[:, : real.memory_size] if real.memory_size else None
            answer = await real.client.act(part, versions[places].tolist(), purpose)
            if answer.memory is not None:
                kept[:, : real.memory_size] = answer.memory
            return replace(answer, memory=kept)

        answers = await together(ask(*group) for group in groups)
        return Answer.join(answers, np.concatenate([places for _, places in groups]).argsort())
