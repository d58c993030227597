"""The orchestrator's Job. It may be killed and started again at any moment, with the same command."""

import contextlib
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from marlwire.errors import BadInput, Lost
from marlwire.v1.meter_pb2 import Endpoint
from marlwire_services import api, opening, run_directory, seats_file, tables
from marlwire_services.conduct import Venue, conduct
from marlwire_services.experiment import loading
from marlwire_services.experiment.settings import Experiment
from marlwire_services.orchestrator.roster import Roster
from marlwire_services.orchestrator.rounds import Observer
from marlwire_services.run_directory import CHECKPOINT, RunDirectory
from marlwire_services.topology import Service

POLL_S = 0.2


class AddressBook:
    """A launcher for services that are running already, and that someone else restarts."""

    def __init__(self, path: Path, tls: bool) -> None:
        self.path, self.tls, self.addresses = path, tls, loading.read(path)
        self.pids: dict[str, int] = {}
        self.metrics: dict[str, str] = {}

    async def start(self, services: list[Service]) -> list[Endpoint]:
        if absent := [service.name for service in services if service.name not in self.addresses]:
            raise BadInput(
                f"{self.path} has no address for {absent[0]}; make the chart's values again with "
                "`marlwire values`, from this experiment and with its outside agents"
            )
        return [
            Endpoint(name=s.name, role=s.role, site=s.site, address=str(self.addresses[s.name]), tls=self.tls)
            for s in services
        ]

    async def revive(self) -> list[str]:
        return []


def wait_for_turn(path: Path, patience_s: float) -> None:
    """The pod of an earlier Job may still be writing its last checkpoint."""
    give_up = time.monotonic() + patience_s
    while path.exists() and run_directory.is_held(path) and time.monotonic() < give_up:
        time.sleep(POLL_S)


def carry_on(
    experiment: Experiment, path: Path, services: Mapping[str, str], venue: Venue, observer: Observer
) -> api.Result | None:
    """Starts the run, or resumes it. Gives None if it had finished already."""
    wishes = seats_file.read(venue.seats) if venue.seats else []
    if not (path / "summary.json").exists():
        _clear_false_start(path)
        opened = opening.new(experiment, path, Roster({w.seat: w.address for w in wishes}, dict(services)))
    elif run_directory.read_summary(path)["status"] == "finished":
        opening.check_same(path, loading.load(path / "experiment.yaml"), experiment)
        return None
    else:
        opened = opening.resumed(path, Roster(services=dict(services)), experiment)
    settled = [wish for wish in wishes if opened.roster.outside.get(wish.seat) == wish.address]
    try:
        directory = api.complete(conduct(opened, observer, replace(venue, settled=settled)))
    except BadInput as error:
        # Here an absent agent is a pod that is late, and worth another attempt.
        if isinstance(error.__cause__, Lost):
            raise Lost(str(error)) from error
        raise
    return api.Result(path, experiment, directory.summary, directory.progress)


def _clear_false_start(path: Path) -> None:
    """Removes what an attempt wrote before its summary, but never results."""
    if path.exists() and not (tables.read(path / "progress.csv") or (path / CHECKPOINT).exists()):
        with contextlib.closing(RunDirectory(path)) as directory:
            directory.discard()
