"""One experiment from start to end, on this machine."""

import asyncio
import time
from pathlib import Path

from marlwire import plugins, transport
from marlwire.calls import together
from marlwire.errors import BadInput, MarlwireError
from marlwire_envs import catalogue
from marlwire_services.experiment.settings import Experiment
from marlwire_services.launcher.local import LocalLauncher
from marlwire_services.orchestrator import rules
from marlwire_services.orchestrator.rounds import Observer, Rounds
from marlwire_services.orchestrator.team import Team
from marlwire_services.run_directory import RunDirectory, policy_file


async def conduct(
    experiment: Experiment,
    out: Path,
    outside: dict[str, str],
    observer: Observer | None = None,
    policies_of: Path | None = None,
) -> RunDirectory:
    """With `policies_of`, the seats play what that run trained."""
    started = time.monotonic()
    _check(experiment, outside)
    directory, rounds = RunDirectory(out, experiment), None
    try:
        async with LocalLauncher(out / "logs", catalogue.family(experiment.env), experiment.pack) as launcher:
            team = Team(experiment, launcher.start, outside)
            try:
                await team.assemble()
                rounds = Rounds(team, directory, started)
                if policies_of:
                    await together(_load(rounds, index, policies_of) for index in team.agents)
                _record(directory, team, launcher.pids)
                directory.note(start_up_seconds=round(time.monotonic() - started, 3))
                if observer:
                    observer.started(team.game, len(launcher.pids))
                await rounds.run(observer)
            except BaseException:
                if rounds:
                    await rounds.close_ledger()
                raise
            finally:
                await team.close()
    except (asyncio.CancelledError, KeyboardInterrupt):
        directory.note(status="stopped")
        raise
    except Exception as error:
        if isinstance(error, BadInput) and rounds is None:
            directory.discard()
        else:
            cause = str(error) if isinstance(error, MarlwireError) else plugins.describe(error)
            directory.note(status="failed", error=cause)
        raise
    directory.note(status="finished")
    return directory


def _check(experiment: Experiment, outside: dict[str, str]) -> None:
    """What can be refused before any process starts."""
    rules.build(experiment.query_rule)
    addresses = [transport.check_address(address) for address in outside.values()]
    if len(set(addresses)) < len(addresses):
        raise BadInput("two seats have the same address; serve an agent for each")


async def _load(rounds: Rounds, index: int, run: Path) -> None:
    agent = rounds.team.agents[index]
    if agent.callee.outside or rounds.team.script(index):
        return
    if not (path := policy_file(run, agent.seat.name)).exists():
        raise BadInput(f"{run} has no policy for {agent.seat.name}; give one with --agent")
    await agent.restore(path.read_bytes(), version=1)
    rounds.versions[index] = 1


def _record(directory: RunDirectory, team: Team, pids: dict[str, int]) -> None:
    services = [
        {"name": e.name, "role": e.role, "site": e.site, "address": e.address, "pid": pids.get(e.name)}
        for _, e in sorted(team.endpoints.items())
        if e.address
    ]
    seats = [
        {"seat": team.game.names[i], "name": d.name, "version": d.version, "honours_seeds": d.honours_seeds}
        for i, d in sorted(team.descriptions.items())
    ]
    repeatable = all(seat["honours_seeds"] for seat in seats)
    directory.note(services=services, seats=seats, repeatable=repeatable, reference=team.game.reference)
