"""What a runner does on the orchestrator's word."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence

import numpy as np

from marlwire import codec, spaces, spec_codec
from marlwire.agent import Query
from marlwire.agent_client import AgentClient
from marlwire.calls import Caller, Client, together
from marlwire.data import Array, Experience, Frame, Lesson, View
from marlwire.environment_client import EnvironmentClient
from marlwire.errors import Refused
from marlwire.seeds import derive
from marlwire.v1 import runner_pb2 as pb
from marlwire_services.experiment.settings import RunnerSettings
from marlwire_services.runner import probes
from marlwire_services.runner.client import RunnerClient
from marlwire_services.runner.experience import Recording, side_by_side
from marlwire_services.runner.models import Model
from marlwire_services.runner.play import Table
from marlwire_services.runner.policies import Adaptive, Memory, Real, blank_memory
from marlwire_services.runner.replay import ReplayBuffer


class Runner:
    def __init__(self, caller: Caller, duties: pb.AssignRequest, settings: RunnerSettings) -> None:
        self.caller, self.settings, self.ego = caller, settings, duties.ego
        self.game = spec_codec.decode_game(duties.game)
        self._world = EnvironmentClient(caller, duties.world, self.game) if duties.HasField("world") else None
        self.models = {
            j: Model(
                AgentClient(caller, duties.models[j], self.game.seats[j], settings.wire.batch),
                partner=j,
                source=j if settings.shown == "partner" else self.ego,
            )
            for j in sorted(duties.models)
        }
        self.agents: dict[tuple[int, str], AgentClient] = {}
        self.runners: dict[str, RunnerClient] = {}
        self.tables: dict[str, tuple[Table, list[Memory]]] = {}
        self.replay = ReplayBuffer(settings.replay.capacity, self.ego) if settings.replay else None
        self.fresh: list[Experience] = []
        self.recent: tuple[list[View], Array] | None = None

    @property
    def world(self) -> EnvironmentClient:
        if self._world is None:
            raise Refused("this runner has no world to play in")
        return self._world

    async def close(self) -> None:
        models = (model.client for model in self.models.values())
        clients: list[Client | None] = [self._world, *models, *self.agents.values(), *self.runners.values()]
        await together(client.close() for client in clients if client)

    def _reals(self, players: Sequence[pb.Player]) -> list[Real]:
        reals = []
        for j, (seat, player) in enumerate(zip(self.game.seats, players, strict=True)):
            if (key := (j, player.agent.address)) not in self.agents:
                self.agents[key] = AgentClient(self.caller, player.agent, seat, self.settings.wire.batch)
            reals.append(Real(self.agents[key], player.version, player.memory_size))
        return reals

    async def _begin(self, order: pb.PlayRequest) -> tuple[Frame, AsyncIterator[tuple[list[Array], Frame]]]:
        """The first frame, and the steps from it."""
        reals, rng, purpose = self._reals(order.players), np.random.default_rng(order.seed), order.purpose
        seeds = rng.integers(2**64, size=order.episodes, dtype=np.uint64)
        table, memories = self.tables.get(purpose, (None, []))
        if table and order.start == pb.START_CONTINUE and len(rows := table.finished) < order.episodes:
            if len(rows):
                await table.restart(rows, seeds[rows])
            for memory in memories:
                memory.forget(rows)
        else:
            if order.start == pb.START_REPLAY and self.replay:
                seeds = self.replay.sample_states(order.episodes, rng)
            first = await self.world.reset(
                purpose, seeds, purpose, (), purpose == "evaluate", order.keep_states
            )
            table, memories = (
                Table(self.world, purpose, first),
                [blank_memory(r, order.episodes) for r in reals],
            )
            self.tables[purpose] = table, memories
        policies = [
            Adaptive(j, real, memory, purpose, derive(order.seed, j), order.greedy)
            for j, (real, memory) in enumerate(zip(reals, memories, strict=True))
        ]
        for j, horizon in order.horizons.items():
            policies[j].model, policies[j].horizon = self.models[j], horizon
        return table.frame, table.play(policies, order.steps)

    async def evaluate(self, order: pb.PlayRequest) -> pb.PlayResponse:
        first, steps = await self._begin(order)
        returns = np.zeros(first.rewards.shape)
        totals: defaultdict[str, Array] = defaultdict(lambda: np.zeros(2))
        async for _, frame in steps:
            returns += frame.rewards
            for name, values in frame.metrics.items():
                totals[name] += np.nansum(values, dtype=float), np.isfinite(values).sum()
        means = {name: total / count if count else np.nan for name, (total, count) in totals.items()}
        response = pb.PlayResponse(metrics=means)
        codec.put(response, returns=returns.astype(np.float32))
        return response

    async def play(self, order: pb.PlayRequest) -> None:
        first, steps = await self._begin(order)
        recording = Recording(first, [step async for step in steps])
        if not order.recipients:
            self._keep(recording.of(self.ego), recording.states)
        for site in order.recipients.values():
            if site.address not in self.runners:
                self.runners[site.address] = RunnerClient(self.caller, site)
        sites = {j: self.runners[site.address] for j, site in order.recipients.items()}
        await together(site.deliver(recording.of(j), recording.states) for j, site in sites.items())

    def take_delivery(self, experience: Experience, states: Array | None) -> None:
        self._keep(experience, states)
        for j, model in self.models.items():
            acted = np.nonzero(experience.active[:-1, :, j])
            model.overhear(Lesson(model.shown(experience.views)[acted], experience.actions[j][acted]))

    def _keep(self, experience: Experience, states: Array | None) -> None:
        self.fresh.append(experience)
        self.recent = experience.views, experience.active[:-1]
        if self.replay is not None:
            self.replay.add(experience, states)

    async def probe(self, order: pb.ProbeRequest) -> dict[int, float]:
        reals, partners = self._reals(order.players), sorted(order.states)
        if self.recent is None:
            count = max(1, *order.states.values())
            seeds = np.random.default_rng(order.seed).integers(2**64, size=count, dtype=np.uint64)
            first = await self.world.reset("probe", seeds, "probe")
            await self.world.close_batch("probe", "probe")
            recent = [view[None] for view in first.views], first.active[None]
        else:
            recent = self.recent
        errors = await together(
            probes.probe(
                self.models[j], reals[j], *recent, order.states[j], derive(order.seed, j), self.settings
            )
            for j in partners
        )
        return {j: error for j, error in zip(partners, errors, strict=True) if error is not None}

    async def train(self, order: pb.TrainRequest) -> dict[str, float]:
        reals, (fresh, self.fresh) = self._reals(order.players), (self.fresh, [])
        agent, version, figures = reals[self.ego].client, reals[self.ego].version, {}
        if not order.transitions:
            figures = await agent.learn(side_by_side(fresh), order.progress)
        elif self.replay:
            batch = self.replay.sample(order.transitions, np.random.default_rng(order.seed))
            partners = [j for j in range(len(reals)) if j != self.ego]
            labels = (self._next_actions(batch, j, reals[j], derive(order.seed, j)) for j in partners)
            batch.next_actions = await together(labels)
            figures = await agent.learn(batch, order.progress)
        # Other sites may still be asking for `version`, but none for the one before.
        await agent.publish(version + 1, release=[version - 1] if version else [])
        return figures

    async def _next_actions(self, batch: Experience, j: int, real: Real, seed: int) -> Array:
        """Asked where the ego bootstraps, of a partner that is still there or was cut off with it."""
        (before, after), views = batch.active, [view[1] for view in batch.views]
        rows = ~batch.terminated[0] & (after[:, j] | (before[:, j] & ~after[:, self.ego]))
        actions = spaces.blank(self.game.seats[j].action_space, len(rows))
        if rows.any():
            modelled = self.settings.replay and self.settings.replay.targets == "models"
            view = self.models[j].shown(views) if modelled else views[j]
            source = self.models[j] if modelled else real
            actions[rows] = (await source.ask(Query(view[rows], seed), "target")).actions
        return actions
