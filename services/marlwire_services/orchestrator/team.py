"""Getting an experiment's services started, checked and configured."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeVar

from marlwire import spec_codec
from marlwire.agent import Setup
from marlwire.agent_client import AgentClient
from marlwire.calls import Caller, Client, together
from marlwire.environment_client import EnvironmentClient
from marlwire.errors import BadInput
from marlwire.seeds import derive
from marlwire.spec import GameSpec
from marlwire.v1 import agent_pb2, runner_pb2
from marlwire.v1.meter_pb2 import Endpoint
from marlwire.world_model_client import WorldModelClient
from marlwire_services import topology
from marlwire_services.experiment.settings import Experiment, PlannerSettings, RunnerSettings
from marlwire_services.learning.settings import WorldModelSettings
from marlwire_services.orchestrator import fitness
from marlwire_services.orchestrator.roster import PLAINTEXT, Roster, bare
from marlwire_services.orchestrator.seated import Seated
from marlwire_services.orchestrator.site import Site, branches
from marlwire_services.runner.client import RunnerClient
from marlwire_services.topology import HUB, Service

Launch = Callable[[list[Service]], Awaitable[list[Endpoint]]]
C = TypeVar("C", bound=Client)


def new_caller(experiment: Experiment, **more: Any) -> Caller:
    return Caller(
        f"{HUB}.orchestrator",
        HUB,
        experiment.wire.deadline_s,
        experiment.wire.work_deadline_s,
        incarnation=1,
        **more,
    )


class Team:
    def __init__(self, experiment: Experiment, launch: Launch, caller: Caller, roster: Roster) -> None:
        self.experiment, self.launch, self.caller, self.roster = experiment, launch, caller, roster
        self.endpoints = {caller.name: Endpoint(name=caller.name, role="orchestrator", site=HUB)}
        self.clients: list[Client] = []
        self.runners: list[RunnerClient] = []
        self.game = GameSpec(())
        self.first: dict[int, Seated] = {}
        """Each seat's agent at the start, unless it was someone else's and has been swapped out."""
        self.initial: dict[int, Seated] = {}
        """The scripts of `psro.initial`, by seat."""
        self.arrivals: dict[int, Seated] = {}
        """Those of the roster's arrivals that still play, by their place in it."""
        self.sites: dict[int, Site] = {}

    async def close(self) -> None:
        await together(client.close() for client in self.clients)

    @property
    def playing(self) -> list[Seated]:
        """The agents that may be asked: in PSRO all, and otherwise the latest for each seat."""
        everyone = [*(agent for _, agent in sorted(self.first.items())), *self.arrivals.values()]
        return everyone if self.experiment.is_psro else list({a.setup.index: a for a in everyone}.values())

    @property
    def addresses_in_use(self) -> set[str]:
        others = [endpoint for endpoint in self.endpoints.values() if endpoint.role != "agent"]
        agents = [*self.playing, *self.initial.values()]
        return {e.address for e in (*others, *(agent.client.callee for agent in agents))}

    async def open_hub(self) -> None:
        world, runner = await self.place(topology.hub(self.experiment))
        self.world = await self._open(world)
        self.game = self.world.game
        self.hub = await self._assign(runner, None, {"environment": world}, {})

    async def open_sites(self) -> None:
        experiment, roster, names = self.experiment, self.roster, self.game.names
        fitness.check_seats([*roster.outside, *(experiment.scripts.keys() - {"all"})], self.game)
        fitness.check_game(experiment, self.game)
        await self._admit_all()
        if roster.learners is None:
            able = {names[i]: agent.can(agent_pb2.ABILITY_LEARN) for i, agent in self.first.items()}
            roster.learners = topology.learners(experiment, names, self.game.symmetric, able)
        plans = [
            topology.site(experiment, s, names, s not in roster.outside, s in roster.learners) for s in names
        ]
        services = [service for plan in plans for service in plan]
        fitness.check_services(roster.services, [*topology.hub(experiment), *services])
        placed = {endpoint.name: endpoint for endpoint in await self.place(services)}
        await together(self._set_up(i, [placed[s.name] for s in plan]) for i, plan in enumerate(plans))
        self.sites = dict(sorted(self.sites.items()))
        for agent in self.first.values() if self.sites else ():
            fitness.check_memory(experiment, agent)

    async def place(self, services: list[Service]) -> list[Endpoint]:
        """Starts those that someone else does not run."""
        given = self.roster.services
        ours = iter(await self.launch([service for service in services if service.name not in given]))
        return [
            self.outsider(s.name, s.role, s.site, given[s.name]) if s.name in given else next(ours)
            for s in services
        ]

    def outsider(self, name: str, role: str, site: str, address: str) -> Endpoint:
        tls = self.caller.tls is not None and not address.startswith(PLAINTEXT)
        return Endpoint(name=name, role=role, site=site, address=bare(address), outside=True, tls=tls)

    def newcomer(self, number: int, seat: str, address: str) -> Endpoint:
        """In PSRO it joins a population, so even the seat's own site is querying a partner when it asks."""
        name = f"{seat}.swap{number + 1}"
        return self.outsider(
            name, "agent", name if self.experiment.is_psro else topology.site_of(seat), address
        )

    async def _admit_all(self) -> None:
        roster, index, everyone = self.roster, self.game.names.index, self.experiment.is_psro
        latest = {seat: number for number, (seat, _) in enumerate(roster.arrivals)}
        first = {
            index(seat): self.seat(index(seat), self.outsider(seat, "agent", topology.site_of(seat), address))
            for seat, address in roster.outside.items()
            if everyone or seat not in latest
        }
        later = {
            number: self.seat(index(seat), self.newcomer(number, seat, address))
            for number, (seat, address) in enumerate(roster.arrivals)
            if everyone or latest[seat] == number
        }
        with fitness.admitting():
            seated = await together([*first.values(), *later.values()])
        self.first = dict(zip(first, seated, strict=False))
        self.arrivals = dict(zip(later, seated[len(first) :], strict=True))

    async def seat(self, index: int, endpoint: Endpoint, settings: dict[str, Any] | None = None) -> Seated:
        """Connects to an agent and configures it, by default as the experiment has it."""
        seat = self.game.seats[index]
        agent = await self._connect(AgentClient, endpoint, seat)
        description = await agent.describe()
        if description.seat not in ("", seat.name):
            raise BadInput(
                f"the agent at {endpoint.address} is for the seat {description.seat!r}, not {seat.name!r}"
            )
        if settings is None:
            script = self.experiment.script(seat.name)
            settings = {"script": script} if script else self.experiment.learner.model_dump()
        setup = Setup(self.game.seats, index, derive(self.experiment.seed, "agent", index), settings)
        if agent_pb2.ABILITY_CONFIGURE in description.abilities:
            description = await agent.configure(setup)
        return Seated(agent, description, setup)

    async def _connect(self, kind: type[C], endpoint: Endpoint, *arguments: Any) -> C:
        if self.endpoints.setdefault(endpoint.name, endpoint) != endpoint:
            raise BadInput(
                f"two services would both be named {endpoint.name!r}; rename that seat in the game"
            )
        client = kind(self.caller, endpoint, *arguments)
        self.clients.append(client)
        await client.check_health()
        return client

    async def _open(self, endpoint: Endpoint) -> EnvironmentClient:
        experiment, world = self.experiment, await self._connect(EnvironmentClient, endpoint)
        game = await world.open("" if topology.own_game(experiment) else experiment.env, experiment.env_args)
        if self.game.seats and game.seats != self.game.seats:
            raise BadInput(f"{world} serves another game than the hub's")
        return world

    async def _set_up(self, index: int, endpoints: list[Endpoint]) -> None:
        by_role = {endpoint.role: endpoint for endpoint in endpoints}
        partners = [j for j in range(len(self.game.seats)) if j != index]
        places = dict(zip(partners, (e for e in endpoints if e.role == "partner-model"), strict=False))
        agents = [endpoint for endpoint in endpoints if endpoint.role == "agent"]
        if agents:
            self.first[index] = await self.seat(index, agents[0])
        if agents[1:]:
            self.initial[index] = await self.seat(index, agents[1], {"script": self.experiment.psro.initial})
        if "runner" not in by_role:
            return
        if "environment" in by_role:
            await self._open(by_role["environment"])
        models = dict(
            zip(places, await together(self._model(index, *p) for p in places.items()), strict=True)
        )
        world_model = (
            await self._world_model(index, by_role["world-model"]) if "world-model" in by_role else None
        )
        runner = await self._assign(by_role["runner"], index, by_role, places)
        self.sites[index] = Site(self.experiment, self.game, index, runner, models, world_model)

    async def _model(self, ego: int, partner: int, endpoint: Endpoint) -> Seated:
        experiment, real = self.experiment, self.game.seats[partner]
        source = real if experiment.partner_model.input == "partner" else self.game.seats[ego]
        seat = replace(source, name=real.name, action_space=real.action_space, masked=real.masked)
        model = await self._connect(AgentClient, endpoint, seat)
        setup = Setup((seat,), 0, derive(experiment.seed, ego, partner), experiment.model_settings())
        return Seated(model, await model.configure(setup), setup)

    async def _world_model(self, ego: int, endpoint: Endpoint) -> WorldModelClient:
        model = await self._connect(WorldModelClient, endpoint, self.game)
        settings = self.experiment.world_model.model_dump(include=set(WorldModelSettings.model_fields))
        await model.configure(settings, derive(self.experiment.seed, "world model", ego))
        return model

    async def _assign(
        self, endpoint: Endpoint, ego: int | None, by_role: dict[str, Endpoint], models: dict[int, Endpoint]
    ) -> RunnerClient:
        experiment = self.experiment
        planner = PlannerSettings(
            world_model=experiment.world_model,
            planning=experiment.planning,
            discount=experiment.learner.discount,
        )
        settings = RunnerSettings(
            wire=experiment.wire,
            replay=experiment.replay if experiment.off_policy or branches(experiment, self.game) else None,
            shown=experiment.partner_model.input,
            fit=experiment.partner_model.fit,
            probabilities=experiment.query_rule.probabilities,
            planner=planner if experiment.world_model.updates else None,
        )
        duties = runner_pb2.AssignRequest(
            runner=endpoint,
            game=spec_codec.encode_game(self.game),
            ego=ego,
            world=by_role.get("environment"),
            world_model=by_role.get("world-model"),
            models=models,
            settings_json=settings.model_dump_json(),
        )
        runner = await self._connect(RunnerClient, endpoint)
        await runner.shape()
        await runner.call("Assign", duties, "control")
        self.runners.append(runner)
        return runner
