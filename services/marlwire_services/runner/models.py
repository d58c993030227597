"""A site's model of one partner: what it is shown, and the real answers that it learns from."""

from dataclasses import dataclass, field

import numpy as np

from marlwire.agent import Query
from marlwire.agent_client import AgentClient
from marlwire.data import Answer, Array, Lesson, View

KEPT_LESSONS = 128


@dataclass
class Model:
    client: AgentClient
    partner: int
    source: int
    """The seat whose observation it sees. The mask is always the partner's."""
    overheard: dict[int, list[Lesson]] = field(default_factory=dict)
    """By member: what the real partner did in play since the last probe."""

    def shown(self, views: list[View]) -> View:
        return View(views[self.source].leaves, views[self.partner].mask)

    async def ask(self, query: Query, versions: int | list[int], purpose: str) -> Answer:
        return await self.client.act(query, versions, purpose)

    def overhear(self, view: View, actions: Array, members: Array) -> None:
        """A row per real answer."""
        for member in np.unique(members).tolist():
            lessons, rows = self.overheard.setdefault(member, []), members == member
            lessons.append(Lesson(view[rows], actions[rows]))
            del lessons[:-KEPT_LESSONS]

    def take_overheard(self, member: int, most: int, rng: np.random.Generator) -> Lesson | None:
        """A shuffled sample; the rest is dropped."""
        lessons = self.overheard.pop(member, [])
        if not lessons:
            return None
        view = View.combine([lesson.view for lesson in lessons], np.concatenate)
        rows = rng.permutation(len(view))[:most]
        return Lesson(view[rows], np.concatenate([lesson.actions for lesson in lessons])[rows])

    async def teach(self, version: int, lessons: list[Lesson]) -> None:
        for lesson in lessons:
            await self.client.fit(lesson)
        await self.client.publish(version + 1, release=[version])
