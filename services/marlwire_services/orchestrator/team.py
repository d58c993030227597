"""Getting an experiment's services started, checked and configured."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, TypeVar

from marlwire import spec_codec
from marlwire.agent import Setup
from marlwire.agent_client import AgentClient
from marlwire.calls import Caller, Client, together
from marlwire.environment_client import EnvironmentClient
from marlwire.errors import BadInput, CallFailed
from marlwire.seeds import derive
from marlwire.spec import GameSpec
from marlwire.v1 import agent_pb2, runner_pb2
from marlwire.v1.meter_pb2 import Endpoint
from marlwire_services import topology
from marlwire_services.experiment.settings import Experiment, RunnerSettings
from marlwire_services.orchestrator import fitness
from marlwire_services.orchestrator.site import Site, branches
from marlwire_services.runner.client import RunnerClient
from marlwire_services.topology import HUB, Service

Launch = Callable[[list[Service]], Awaitable[list[Endpoint]]]
C = TypeVar("C", bound=Client)


class Team:
    """`outside` gives the addresses of agents that someone else runs, by seat."""

    def __init__(self, experiment: Experiment, launch: Launch, outside: dict[str, str]) -> None:
        self.experiment, self.launch, self.outside = experiment, launch, outside
        wire = experiment.wire
        self.caller = Caller(f"{HUB}.orchestrator", HUB, wire.deadline_s, wire.work_deadline_s)
        self.endpoints = {self.caller.name: Endpoint(name=self.caller.name, role="orchestrator", site=HUB)}
        self.clients: list[Client] = []
        self.game = GameSpec(())
        self.agents: dict[int, AgentClient] = {}
        self.descriptions: dict[int, agent_pb2.Description] = {}
        self.sites: list[Site] = []

    async def close(self) -> None:
        await together(client.close() for client in self.clients)

    async def assemble(self) -> None:
        world, runner = await self.launch(topology.hub(self.experiment))
        self.game = await self._open(world)
        names = self.game.names
        fitness.check_seats([*self.outside, *(self.experiment.scripts.keys() - {"all"})], self.game)
        fitness.check_sizes(self.experiment, self.game)
        await together(self._admit(seat, address) for seat, address in self.outside.items())
        plans = [
            topology.site(self.experiment, seat, names, seat not in self.outside, self._learns(i))
            for i, seat in enumerate(names)
        ]
        placed = {
            endpoint.name: endpoint for endpoint in await self.launch([s for plan in plans for s in plan])
        }
        self.hub = await self._assign(runner, None, world, {})
        sites = await together(
            self._set_up(i, [placed[s.name] for s in plan]) for i, plan in enumerate(plans)
        )
        self.sites = [site for site in sites if site]
        if self.sites:
            fitness.check_memories(self.experiment, self.game, self.descriptions)

    def script(self, index: int) -> str | None:
        scripts = self.experiment.scripts
        return scripts.get(self.game.names[index], scripts.get("all"))

    def _learns(self, index: int) -> bool:
        if self.experiment.budget.rounds == 0:
            return False
        if self.game.names[index] in self.outside:
            return agent_pb2.ABILITY_LEARN in self.descriptions[index].abilities
        return self.script(index) is None

    async def _connect(self, kind: type[C], endpoint: Endpoint, *arguments: Any) -> C:
        if self.endpoints.setdefault(endpoint.name, endpoint) != endpoint:
            raise BadInput(
                f"two services would both be named {endpoint.name!r}; rename that seat in the game"
            )
        client = kind(self.caller, endpoint, *arguments)
        self.clients.append(client)
        await client.check_health()
        return client

    async def _open(self, endpoint: Endpoint) -> GameSpec:
        world = await self._connect(EnvironmentClient, endpoint)
        return await world.open(
            "" if topology.own_game(self.experiment) else self.experiment.env, self.experiment.env_args
        )

    async def _admit(self, seat: str, address: str) -> None:
        endpoint = Endpoint(
            name=seat, role="agent", site=topology.site_of(seat), address=address, outside=True
        )
        try:
            await self._seat(self.game.names.index(seat), endpoint)
        except CallFailed as error:
            raise BadInput(str(error)) from error

    async def _seat(self, index: int, endpoint: Endpoint) -> None:
        seat, script = self.game.seats[index], self.script(index)
        agent = self.agents[index] = await self._connect(AgentClient, endpoint, seat)
        description = await agent.describe()
        if description.seat not in ("", seat.name):
            raise BadInput(
                f"the agent at {endpoint.address} is for the seat {description.seat!r}, not {seat.name!r}"
            )
        if agent_pb2.ABILITY_CONFIGURE in description.abilities:
            settings = {"script": script} if script else self.experiment.learner.model_dump()
            seed = derive(self.experiment.seed, "agent", index)
            description = await agent.configure(Setup(self.game.seats, index, seed, settings))
        self.descriptions[index] = description

    async def _set_up(self, index: int, endpoints: list[Endpoint]) -> Site | None:
        by_role = {endpoint.role: endpoint for endpoint in endpoints}
        partners = [j for j in range(len(self.game.seats)) if j != index]
        models = dict(zip(partners, (e for e in endpoints if e.role == "partner-model"), strict=False))
        jobs: list[Awaitable[object]] = [self._model(index, j, endpoint) for j, endpoint in models.items()]
        if "agent" in by_role:
            jobs.append(self._seat(index, by_role["agent"]))
        if "environment" in by_role:
            jobs.append(self._open(by_role["environment"]))
        await together(jobs)
        if "runner" not in by_role:
            return None
        runner = await self._assign(by_role["runner"], index, by_role.get("environment"), models)
        return Site(self.experiment, self.game, index, runner)

    async def _model(self, ego: int, partner: int, endpoint: Endpoint) -> None:
        experiment, real = self.experiment, self.game.seats[partner]
        source = real if experiment.partner_model.input == "partner" else self.game.seats[ego]
        seat = replace(source, name=real.name, action_space=real.action_space, masked=real.masked)
        model = await self._connect(AgentClient, endpoint, seat)
        await model.configure(
            Setup((seat,), 0, derive(experiment.seed, ego, partner), experiment.model_settings())
        )

    async def _assign(
        self, endpoint: Endpoint, ego: int | None, world: Endpoint | None, models: dict[int, Endpoint]
    ) -> RunnerClient:
        experiment = self.experiment
        settings = RunnerSettings(
            wire=experiment.wire,
            replay=experiment.replay if experiment.off_policy or branches(experiment, self.game) else None,
            shown=experiment.partner_model.input,
            fit=experiment.partner_model.fit,
            probabilities=experiment.query_rule.probabilities,
        )
        duties = runner_pb2.AssignRequest(
            runner=endpoint,
            game=spec_codec.encode_game(self.game),
            ego=ego,
            world=world,
            models=models,
            settings_json=settings.model_dump_json(),
        )
        runner = await self._connect(RunnerClient, endpoint)
        await runner.call("Assign", duties, "control")
        return runner
