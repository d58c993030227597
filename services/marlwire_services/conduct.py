"""One experiment from its start, or from its checkpoint, to its end, through the loss of any service."""

import asyncio
import contextlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from marlwire import emulation, metrics, plugins
from marlwire.calls import Caller
from marlwire.errors import BadInput, Lost, MarlwireError
from marlwire.tls import Tls
from marlwire.v1.meter_pb2 import Endpoint
from marlwire_envs import catalogue
from marlwire_services import checkpoint, tables, topology
from marlwire_services.launcher.local import LocalLauncher
from marlwire_services.opening import Opened
from marlwire_services.orchestrator.books import Books
from marlwire_services.orchestrator.keeper import Keeper
from marlwire_services.orchestrator.rounds import Observer, Rounds
from marlwire_services.orchestrator.team import Team, new_caller
from marlwire_services.run_directory import CHECKPOINT, SEATS, RunDirectory
from marlwire_services.seats_file import Wish
from marlwire_services.topology import Service

LAST_ROUND_S = 10
"""How long a run that is told to stop waits for its round to end, so as to leave a checkpoint of it."""


class Launcher(Protocol):
    pids: dict[str, int]
    metrics: dict[str, str]

    async def start(self, services: list[Service]) -> list[Endpoint]: ...

    async def revive(self) -> list[str]: ...


@dataclass
class Venue:
    """Where a run takes place. By default its services are started on this machine."""

    tls_folder: Path | None = None
    launcher: Launcher | None = None
    """For services that someone else has started, as on a cluster."""
    seats: Path | None = None
    settled: list[Wish] = field(default_factory=list)
    """What the seats file says of those who fill their seats from the start."""
    metrics_at: tuple[str, int] = ("127.0.0.1", 0)


async def conduct(run: Opened, observer: Observer | None = None, venue: Venue | None = None) -> RunDirectory:
    directory, conductor = run.directory, Conductor(run, observer, venue or Venue())
    try:
        await conductor.run()
    except (asyncio.CancelledError, KeyboardInterrupt):
        if not conductor.finished:
            directory.note(status="stopped")
        raise
    except Exception as error:
        if isinstance(error, BadInput) and run.fresh and not conductor.begun:
            directory.discard()
        else:
            cause = str(error) if isinstance(error, MarlwireError) else plugins.describe(error)
            with contextlib.suppress(OSError):
                directory.note(status="failed", error=cause)
        raise
    finally:
        directory.close()
    return directory


class Conductor:
    def __init__(self, run: Opened, observer: Observer | None, venue: Venue) -> None:
        self.opened, self.observer, self.venue = run, observer, venue
        self.experiment, self.directory = run.experiment, run.directory
        self.books = Books(run.directory, run.started)
        self.begun = self.finished = False
        self.furthest = self.setbacks = 0
        """The furthest round so far, and the losses since. Rounds that are only repeated are no progress."""
        self.recoverable = True

    async def run(self) -> None:
        experiment, venue, path = self.experiment, self.venue, self.directory.path
        tls = Tls.load(venue.tls_folder) if venue.tls_folder else None
        async with contextlib.AsyncExitStack() as stack:
            local = LocalLauncher(
                path / "logs", catalogue.family(experiment.env), experiment.pack, venue.tls_folder
            )
            self.launcher: Launcher = venue.launcher or await stack.enter_async_context(local)
            (path / ".links").unlink(missing_ok=True)
            links = stack.enter_context(
                emulation.emulated(experiment.link, None if venue.launcher else path / ".links")
            )
            caller = new_caller(experiment, tls=tls, links=links)
            self.metrics = stack.enter_context(metrics.of_orchestrator(caller, *venue.metrics_at))
            saved = self.opened.checkpoint
            while not self.finished:
                try:
                    await self._attempt(caller, saved)
                except Lost as error:
                    saved = await self._recover(caller, error)
            await asyncio.sleep(experiment.metrics.linger_s)

    async def _recover(self, caller: Caller, error: Lost) -> checkpoint.Checkpoint | None:
        path, self.setbacks = self.directory.path / CHECKPOINT, self.setbacks + 1
        saved = checkpoint.read(path) if path.exists() else None
        if (
            self.setbacks > self.experiment.checkpoint.recoveries
            or not self.recoverable
            or (self.begun and not saved)
        ):
            raise error
        self._say(f"{error}; going back to round {saved.state['round'] if saved else 0}")
        self.directory.note(recoveries=self.directory.summary.get("recoveries", 0) + 1)
        with contextlib.suppress(Lost):
            await self.launcher.revive()
        caller.incarnation += 1
        caller.meter.reset()
        self.books.ledger.meters_restart()
        return saved

    async def _attempt(self, caller: Caller, saved: checkpoint.Checkpoint | None) -> None:
        roster = self.opened.roster_of(saved)
        team = Team(self.experiment, self.launcher.start, caller, roster)
        if saved is None:
            self.books.ledger.load({}, [])
        try:
            await team.open_hub()
            await team.open_sites()
            rounds = Rounds(
                team, self.books, self.venue.seats or self.directory.path / SEATS, list(self.venue.settled)
            )
            with contextlib.closing(rounds.swaps):
                await self._play(rounds, Keeper(rounds, self.directory.summary["run_id"]), saved)
        except BaseException:
            with contextlib.suppress(OSError):
                await self.books.close(team)
            raise
        finally:
            await team.close()

    async def _play(self, rounds: Rounds, keeper: Keeper, saved: checkpoint.Checkpoint | None) -> None:
        await (keeper.restore(saved) if saved else self._keep(keeper))
        self._record(rounds)
        if not self.begun:
            self.begun = True
            self.directory.note(status="running", error=None, start_up_seconds=self.books.seconds)
            if self.observer:
                self.observer.started(rounds.team.game, len(rounds.team.endpoints) - 1)
        while not rounds.done:
            step = asyncio.ensure_future(self._round(rounds, keeper))
            try:
                await asyncio.shield(step)
            except asyncio.CancelledError:
                with contextlib.suppress(TimeoutError, MarlwireError):
                    await asyncio.wait_for(step, LAST_ROUND_S)
                    if not rounds.done:
                        await asyncio.wait_for(keeper.take(), LAST_ROUND_S)
                raise

    async def _round(self, rounds: Rounds, keeper: Keeper) -> None:
        spent, row = await rounds.advance()
        if self.observer:
            self.observer.advanced(spent, row)
        if rounds.done:
            self.directory.note(status="finished")
            self.finished = True
            keeper.path.unlink(missing_ok=True)
            return
        swaps = await rounds.take_swaps()
        for swap in swaps:
            self._say(f"{swap['seat']} at {swap['address']}: {swap['outcome']}. {swap['reason']}".strip())
        if swaps:
            self._record(rounds)
        if swaps or keeper.due:
            await self._keep(keeper)
        if rounds.number > self.furthest:
            self.furthest, self.setbacks = rounds.number, 0

    async def _keep(self, keeper: Keeper) -> None:
        await keeper.take()
        if keeper.unsaved and self.recoverable:
            self._say(f"{', '.join(keeper.unsaved)} learns but cannot save, so no checkpoint will be taken")
        self.recoverable = not keeper.unsaved
        if keeper.unsaved or "cannot_save" in self.directory.summary:
            self.directory.note(cannot_save=keeper.unsaved)

    def _say(self, news: str) -> None:
        if self.observer:
            self.observer.say(news)

    def _record(self, rounds: Rounds) -> None:
        team, launcher = rounds.team, self.launcher
        services = [
            {"name": e.name, "role": e.role, "site": e.site, "address": e.address}
            | {"pid": launcher.pids.get(e.name), "metrics": launcher.metrics.get(e.name)}
            for _, e in sorted(team.endpoints.items())
            if e.address
        ]
        seats = [
            {"seat": a.client.seat.name, "name": a.description.name, "version": a.description.version}
            | {"honours_seeds": a.description.honours_seeds}
            for _, a in sorted(rounds.method.agents.items())
        ]
        targets = metrics.targets(
            [self.metrics, *launcher.metrics.values()], self.directory.path.resolve().name
        )
        tables.replace_file(self.directory.path / "targets.json", json.dumps(targets).encode())
        self.directory.note(
            services=services,
            orchestrator={"pid": os.getpid(), "metrics": self.metrics},
            seats=seats,
            repeatable=self.directory.summary.get("repeatable", True)
            and all(a.description.honours_seeds for a in team.playing),
            symmetric=topology.shares_population(self.experiment, team.game.symmetric, team.roster.outside),
            reference=team.game.reference,
        )
