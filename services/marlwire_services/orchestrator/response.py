"""The response oracle: one site trains a new policy against fixed coplayers, with or without planning."""

import math
from dataclasses import dataclass, field, replace

from marlwire.seeds import derive
from marlwire.v1 import runner_pb2 as pb
from marlwire_services.orchestrator.seated import VERSIONS_APART, Seated
from marlwire_services.orchestrator.site import Site
from marlwire_services.tables import Row

LEARNING = 2**16 - 1
"""The member id of a response while it learns."""


@dataclass
class Response:
    """It ends as version `number` of `agent`. Of `players`, only the coplayers count."""

    site: Site
    agent: Seated
    players: list[pb.Player]
    number: int
    seed: int
    curve: list[Row] = field(default_factory=list)
    """Its return in its own real episodes, by the steps spent before them, counting every episode as full."""

    async def train(self, real_steps: int, plans: bool, start_from: int | None = None) -> None:
        site, experiment = self.site, self.site.experiment
        rollout, planning = experiment.rollout, experiment.planning
        self._version = self._first = self.number * VERSIONS_APART
        reuse = {"epochs": planning.epochs} if plans and planning.epochs else {}
        setup = replace(self.agent.setup, seed=self.seed, settings=self.agent.setup.settings | reuse)
        await self.agent.client.configure(setup, self._version, start_from)
        batches = math.ceil(real_steps / (rollout.episodes * rollout.steps))
        warm_start, concurrent, search = (
            n * plans for n in (planning.warm_start, planning.concurrent, planning.search)
        )
        self._updates, self._planned = warm_start + batches * (1 + concurrent), 0
        if plans:
            await site.refit(experiment.world_model.updates, self._seed)
        if warm_start:
            await site.stand_ins.probe(self._players, self._seed)
        await self._plan(warm_start, probed=True)
        for batch in range(batches):
            await site.stand_ins.probe(self._players, self._seed)
            players = site.stand_ins.cast(self._players, rollout.steps)
            score = await site.roll_out(players, rollout.steps, self._seed, not batch, search)
            if score is not None:
                self.note(batch * rollout.episodes * rollout.steps, score)
            await self._learn(players)
            if plans and experiment.world_model.refit:
                await site.refit(experiment.world_model.refit, self._seed, measure=bool(planning.tolerance))
            await self._plan(concurrent)
        self.real_steps = batches * rollout.episodes * rollout.steps
        await self.agent.client.publish(self.number, release=[self._version])

    def note(self, real_steps: int, score: float) -> None:
        self.curve.append({"real_steps": real_steps, "model_steps": self._planned, "score": score})

    @property
    def _seed(self) -> int:
        return derive(self.seed, self._version - self._first)

    @property
    def _players(self) -> list[pb.Player]:
        own = self.agent.player(self._version, LEARNING)
        return [own if j == self.site.ego else player for j, player in enumerate(self.players)]

    async def _plan(self, updates: int, probed: bool = False) -> None:
        site, planning = self.site, self.site.experiment.planning
        for update in range(updates):
            players = site.stand_ins.cast(self._players, site.planned_steps, log=probed and not update)
            await site.plan(players, self._seed)
            self._planned += planning.episodes * planning.steps
            await self._learn(players)

    async def _learn(self, players: list[pb.Player]) -> None:
        progress = (self._version - self._first) / self._updates
        await self.site.train(players, progress, self._seed, release=[self._version])
        self._version += 1
