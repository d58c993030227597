"""What a runner does on the orchestrator's word, and what it keeps."""

from dataclasses import replace
from typing import Any

import numpy as np

from marlwire import checks, codec, spec_codec
from marlwire.calls import Caller, together
from marlwire.data import Array, Experience, History, View
from marlwire.environment_client import EnvironmentClient
from marlwire.errors import Refused
from marlwire.seeds import derive
from marlwire.v1 import runner_pb2 as pb
from marlwire.world_model_client import WorldModelClient
from marlwire_services.experiment.settings import RunnerSettings
from marlwire_services.runner import probes
from marlwire_services.runner.client import RunnerClient
from marlwire_services.runner.contacts import Contacts
from marlwire_services.runner.experience import record
from marlwire_services.runner.models import Model
from marlwire_services.runner.planner import Planner
from marlwire_services.runner.play import SeatPolicy, Table
from marlwire_services.runner.policies import Adaptive
from marlwire_services.runner.replay import ReplayBuffer
from marlwire_services.runner.search import Search
from marlwire_services.runner.sitting import Sitting
from marlwire_services.runner.tally import Tally


class Runner:
    def __init__(self, caller: Caller, duties: pb.AssignRequest, settings: RunnerSettings) -> None:
        self.settings, self.duties, self.ego = settings, duties, duties.ego
        self.game = spec_codec.decode_game(duties.game)
        self.contacts = Contacts(caller, self.game, settings.wire.batch)
        self.models = {
            j: Model(
                self.contacts.agent(duties.models[j], j), j, j if settings.shown == "partner" else self.ego
            )
            for j in sorted(duties.models)
        }
        self.planner = None
        if duties.HasField("world_model") and settings.planner:
            model = self.contacts.client(WorldModelClient, duties.world_model, self.game)
            self.planner = Planner(model, settings.planner)
        self.sittings: dict[str, Sitting] = {}
        self.replay = ReplayBuffer(settings.replay.capacity, self.ego) if settings.replay else None
        self.fresh: list[Experience] = []
        self.recent: tuple[list[View], Array, Array] | None = None
        """For probes: the latest views, who acted on them, and each episode's profile."""

    @property
    def world(self) -> EnvironmentClient:
        if not self.duties.HasField("world"):
            raise Refused("this runner has no world to play in")
        return self.contacts.client(EnvironmentClient, self.duties.world, self.game)

    @property
    def planning(self) -> Planner:
        if self.planner is None:
            raise Refused("this runner has no world model")
        return self.planner

    async def play(self, order: pb.PlayRequest) -> pb.PlayResponse:
        sitting, tally, steps = await self._sit(order), Tally(), []
        table, lineups, at_site = sitting.table, sitting.lineups, self.duties.HasField("ego")
        policies: list[SeatPolicy] = []
        for j, lineup in enumerate(lineups):
            model = self.models[j] if any(member.modelled for member in lineup.members.values()) else None
            seat, seed = self.game.seats[j], derive(order.seed, j)
            policies.append(Adaptive(j, seat, lineup, order.purpose, seed, order.greedy, model))
        first, search = table.frame, None
        if order.search:
            seed = derive(order.seed, self.ego)
            policies[self.ego] = search = Search(
                self.game, self.ego, lineups, self.planning, order.search, seed
            )
            search.past.append(([], first))
        if at_site:
            await lineups[self.ego].catch_up(first.active[:, self.ego], order.seed, order.purpose)
        memories = [lineup.memory.copy() if lineup.memory.shape[1] else None for lineup in lineups]
        async for step in table.play(policies, order.steps):
            sitting.returns += step[1].rewards
            tally.add(step[1])
            if at_site or order.recipients:
                steps.append(step)
            if search:
                search.past.append(step)
        if order.start in (pb.START_CONTINUE, pb.START_ANEW) and len(table.finished) < order.episodes:
            sitting.moves += [actions for actions, _ in steps]
            self.sittings[order.purpose] = sitting
        response = pb.PlayResponse()
        if steps:
            states = [f.states for f in (first, *(frame for _, frame in steps[:-1])) if f.states is not None]
            history = record(first, steps)
            await self._share(
                order, history, np.stack(states) if states else None, sitting.profiles, memories
            )
        if not at_site and order.purpose in ("evaluate", "payoff"):
            codec.put(response, returns=sitting.returns.astype(np.float32))
            tally.report(response)
        elif order.purpose == "rollout" and len(table.finished):
            response.score = sitting.returns[table.finished, self.ego].mean()
        return response

    async def _sit(self, order: pb.PlayRequest) -> Sitting:
        members, rng = self.contacts.members(order.players), np.random.default_rng(order.seed)
        seeds, purpose = rng.integers(2**64, size=order.episodes, dtype=np.uint64), order.purpose
        picks = [_picks(player, order.episodes, rng) for player in order.players]
        sitting, past = self.sittings.pop(purpose, None), None
        if sitting and order.start == pb.START_CONTINUE:
            await sitting.restart(picks, seeds)
        elif order.start in (pb.START_RECENT, pb.START_FIRST):
            past, model = self.planning.starts(order, rng), self.planning.client
            first = await model.imagine(purpose, past, order.seed, purpose)
            sitting = Sitting.begin(Table(model, purpose, first), picks, seeds)
        else:
            replayed = order.start == pb.START_REPLAY and self.replay
            starts = self.replay.sample_states(order.episodes, rng) if replayed and self.replay else seeds
            asked = purpose == "evaluate", order.keep_states, order.film
            first = await self.world.reset(purpose, starts, purpose, (), *asked)
            sitting = Sitting.begin(Table(self.world, purpose, first), picks, seeds)
        for j, lineup in enumerate(sitting.lineups):
            lineup.cast(members[j])
            for step in range(len(past.rewards) if past else 0):
                assert past
                lineup.miss(past.views[j][step], past.active[step, :, j])
        return sitting

    async def _share(
        self,
        order: pb.PlayRequest,
        history: History,
        states: Array | None,
        profiles: Array,
        memories: list[Array | None],
    ) -> None:
        """A site keeps what it played; the hub delivers it."""

        def experience(seat: int) -> Experience:
            return replace(history.of(seat), memory=memories[seat] if order.learn else None)

        async def deliver(seat: int) -> None:
            request = pb.DeliverRequest(learn=order.learn)
            codec.put_experience(request.experience, experience(seat))
            codec.put(request, states=states, profiles=profiles if profiles.any() else None)
            if self.settings.planner:
                codec.put(request, rewards=history.rewards, terminated=history.terminated)
            site = self.contacts.client(RunnerClient, order.recipients[seat])
            await site.call("Deliver", request, "experience")

        if order.recipients:
            await together(map(deliver, sorted(order.recipients)))
            return
        self._keep(experience(self.ego), states, profiles, order.learn)
        if self.planner and order.purpose != "plan":
            self.planner.remember(history, profiles)

    def take_delivery(
        self, experience: Experience, states: Array | None, profiles: Array, learn: bool
    ) -> None:
        self._keep(experience, states, profiles, learn)
        for j, model in self.models.items():
            acted = np.nonzero(experience.active[:-1, :, j])
            shown = model.shown(experience.views)[acted]
            model.overhear(shown, experience.actions[j][acted], profiles[acted[1], j])

    def _keep(self, experience: Experience, states: Array | None, profiles: Array, learn: bool) -> None:
        if self.models:
            self.recent = experience.views, experience.active[:-1], profiles
        if learn:
            self.fresh.append(experience)
            if self.replay is not None:
                self.replay.add(experience, states)

    async def probe(self, order: pb.ProbeRequest) -> pb.ProbeResponse:
        members, partners = self.contacts.members(order.players), sorted(order.states)
        if self.recent is None:
            count = max(1, *order.states.values())
            seeds = np.random.default_rng(order.seed).integers(2**64, size=count, dtype=np.uint64)
            first = await self.world.reset("probe", seeds, "probe")
            await self.world.close_batch("probe", "probe")
            views, active = [view[None] for view in first.views], first.active[None]
            profiles = np.zeros(first.active.shape)
        else:
            views, active, profiles = self.recent

        async def probe(j: int) -> tuple[float | None, bool]:
            """Where the member itself has played enough lately, those are the states to ask about."""
            real = members[j][0]
            own = active & (profiles[:, j, None] == real.id)
            enough = own[..., j].sum() >= max(order.states[j], 1)
            where, seed = own if enough else active, derive(order.seed, j)
            return await probes.probe(
                self.models[j], real, views, where, order.states[j], seed, self.settings
            )

        results = dict(zip(partners, await together(map(probe, partners)), strict=True))
        return pb.ProbeResponse(
            errors={j: error for j, (error, _) in results.items() if error is not None},
            taught=[j for j, (_, taught) in results.items() if taught],
        )

    def state(self) -> dict[str, Any]:
        return {
            "sittings": [sitting.state() for sitting in self.sittings.values()],
            "replay": self.replay.state() if self.replay is not None else None,
            "planner": self.planner and self.planner.state(),
            "overheard": [list(model.overheard.items()) for model in self.models.values()],
            "recent": self.recent,
        }

    async def load(self, state: dict[str, Any]) -> None:
        for saved in state["sittings"]:
            sitting = await Sitting.resume(self.world, saved)
            self.sittings[sitting.table.batch] = sitting
        for part, name in ((self.replay, "replay"), (self.planner, "planner")):
            if part is not None:
                part.load(**state[name])
        for model, overheard in zip(self.models.values(), state["overheard"], strict=True):
            model.overheard = dict(overheard)
        self.recent = state["recent"]


def _picks(player: pb.Player, episodes: int, rng: np.random.Generator) -> Array:
    ids = np.array([member.id for member in player.members])
    if player.picks:
        checks.one_each("picks", player.picks, episodes)
        return np.array(player.picks)
    if len(ids) == 1:
        return ids.repeat(episodes)
    weights = np.array([member.weight for member in player.members])
    return rng.choice(ids, episodes, p=weights / weights.sum())
