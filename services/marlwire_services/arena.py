"""A place where the policies of finished runs meet, each run's in an agent service of its own."""

import contextlib
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from marlwire.tls import Tls
from marlwire.v1 import runner_pb2 as pb
from marlwire_envs import catalogue
from marlwire_services import topology
from marlwire_services.experiment.settings import Experiment
from marlwire_services.launcher.local import LocalLauncher
from marlwire_services.orchestrator import fitness
from marlwire_services.orchestrator.roster import Roster
from marlwire_services.orchestrator.seated import Seated
from marlwire_services.orchestrator.team import Team, new_caller
from marlwire_services.topology import Service
from marlwire_services.trained import TrainedRun

IMPORTED = 1
"""Member m is imported as version m + 1, since version 0 is the agent's own first policy."""


@dataclass
class Arena:
    team: Team
    outside: dict[int, Seated] = field(default_factory=dict)
    _hosts: dict[tuple[Any, int], Seated] = field(default_factory=dict)
    _imported: set[tuple[Path, int, int]] = field(default_factory=set)

    async def member(self, run: TrainedRun, seat: int, member: int, id: int) -> pb.Member:
        """Whoever has no saved policy in the run is played by the outside agent in that seat, if any."""
        name = run.seats[seat]
        if script := run.script(name, member):
            return await self.script(script, seat, id)
        if seat in self.outside and not run.policy_file(name, member).exists():
            return self.outside[seat].member(0, id)
        weights = run.weights(name, member)
        host = await self._host(run.path, seat, run.experiment.learner.model_dump())
        if (key := (run.path, seat, member)) not in self._imported:
            await host.client.restore(weights, member + IMPORTED)
            self._imported.add(key)
        return host.member(member + IMPORTED, id)

    async def script(self, script: str, seat: int, id: int) -> pb.Member:
        return (await self._host(script, seat, {"script": script})).member(0, id)

    async def player(self, run: TrainedRun, seat: int) -> pb.Player:
        """The run's final policy or mixture."""
        player = pb.Player()
        for member, weight in run.mixture(run.seats[seat]).items():
            player.members.append(await self.member(run, seat, member, member))
            player.members[-1].weight = weight
        return player

    async def _host(self, key: Any, seat: int, settings: dict[str, Any]) -> Seated:
        if (key, seat) not in self._hosts:
            (endpoint,) = await self.team.launch([Service(f"guest {len(self._hosts)}", "agent", "guests")])
            self._hosts[key, seat] = await self.team.seat(seat, endpoint, settings)
        return self._hosts[key, seat]


@contextlib.asynccontextmanager
async def opened(
    experiment: Experiment, outside: dict[str, str], tls_folder: Path | None
) -> AsyncIterator[Arena]:
    Roster(outside).check()
    caller = new_caller(experiment, tls=Tls.load(tls_folder) if tls_folder else None)
    with tempfile.TemporaryDirectory() as logs:
        async with LocalLauncher(Path(logs), catalogue.family(experiment.env), False, tls_folder) as launcher:
            team = Team(experiment, launcher.start, caller, Roster())
            try:
                await team.open_hub()
                fitness.check_seats(list(outside), team.game)
                arena = Arena(team)
                for name, address in outside.items():
                    endpoint = team.outsider(f"outside {name}", "agent", topology.site_of(name), address)
                    seat = team.game.names.index(name)
                    with fitness.admitting():
                        arena.outside[seat] = await team.seat(seat, endpoint)
                yield arena
            finally:
                await team.close()


def game_difference(first: TrainedRun, other: TrainedRun) -> str | None:
    found = [d for d in first.experiment.differences(other.experiment) if d.startswith(("env ", "env_args."))]
    return f"{first.path} and {other.path} played different games: {found[0]}" if found else None
