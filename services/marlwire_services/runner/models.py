"""A site's model of one partner: what it is shown, and the real answers that it learns from."""

from dataclasses import dataclass, field

import numpy as np

from marlwire.agent import Query
from marlwire.agent_client import AgentClient
from marlwire.data import Answer, Lesson, View


@dataclass
class Model:
    client: AgentClient
    partner: int
    source: int
    """The seat whose observation it sees. The mask is always the partner's."""
    version: int = 0
    overheard: list[Lesson] = field(default_factory=list)
    """What the real partner did in play since the last probe."""

    def shown(self, views: list[View]) -> View:
        return View(views[self.source].leaves, views[self.partner].mask)

    async def ask(self, query: Query, purpose: str) -> Answer:
        return await self.client.act(query, self.version, purpose)

    def overhear(self, lesson: Lesson) -> None:
        if len(lesson.actions):
            self.overheard.append(lesson)

    def take_overheard(self, most: int, rng: np.random.Generator) -> Lesson | None:
        """A shuffled sample; the rest is dropped."""
        lessons, self.overheard = self.overheard, []
        if not lessons:
            return None
        view = View.combine([lesson.view for lesson in lessons], np.concatenate)
        rows = rng.permutation(len(view))[:most]
        return Lesson(view[rows], np.concatenate([lesson.actions for lesson in lessons])[rows])

    async def teach(self, lessons: list[Lesson]) -> None:
        for lesson in lessons:
            await self.client.fit(lesson)
        await self.client.publish(self.version + 1, release=[self.version])
        self.version += 1
