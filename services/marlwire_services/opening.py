"""Taking hold of a run directory, for a new run or to resume one. All that can be refused at once, is."""

import contextlib
import copy
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from marlwire.errors import BadInput, validated
from marlwire_services import checkpoint, run_directory, tables
from marlwire_services.checkpoint import Checkpoint
from marlwire_services.experiment import loading
from marlwire_services.experiment.settings import Experiment
from marlwire_services.orchestrator import rules
from marlwire_services.orchestrator.roster import Roster
from marlwire_services.run_directory import CHECKPOINT, RunDirectory


@dataclass
class Opened:
    experiment: Experiment
    directory: RunDirectory
    roster: Roster
    """As the run goes on with it."""
    fresh: bool
    checkpoint: Checkpoint | None = None
    started: float = field(default_factory=time.monotonic)

    def roster_of(self, saved: Checkpoint | None) -> Roster:
        """A later checkpoint may know of more arrivals; addresses that were given on resuming still hold."""
        roster = copy.deepcopy(self.roster)
        if saved:
            then = Roster(**saved.state["roster"])
            roster.arrivals += then.arrivals[len(roster.arrivals) :]
            roster.learners = then.learners
        return roster


def new(experiment: Experiment, path: Path, roster: Roster) -> Opened:
    rules.build(experiment.query_rule)
    roster.check()
    with _held(path) as directory:
        directory.create(
            experiment, run_id=secrets.token_hex(8), outside=roster.outside, outside_services=roster.services
        )
        return Opened(experiment, directory, roster, fresh=True)


def resumed(path: Path, moved: Roster, expected: Experiment | None = None) -> Opened:
    """`moved` has the new addresses of outside agents and services."""
    run_directory.read_summary(path)
    with _held(path) as directory:
        summary = directory.summary = run_directory.read_summary(path)
        if summary["status"] == "finished":
            raise BadInput(f"{path} has finished already")
        experiment, saved = loading.load(path / "experiment.yaml"), None
        roster = Roster(summary.get("outside", {}), summary.get("outside_services", {}))
        if (path / CHECKPOINT).exists():
            saved = checkpoint.read(path / CHECKPOINT)
            if saved.state.get("run_id") != summary.get("run_id"):
                raise BadInput(f"{path / CHECKPOINT} is from another run")
            check_same(path, validated(Experiment, saved.state["experiment"]), experiment)
            roster = Roster(**saved.state["roster"])
        elif tables.read(path / "progress.csv"):
            cause = " and ".join(summary.get("cannot_save", []))
            raise BadInput(f"{path} has no checkpoint" + (f", since {cause} cannot save" if cause else ""))
        check_same(path, experiment, expected or experiment)
        for seat, address in moved.outside.items():
            roster.move(seat, address)
        roster.services |= moved.services
        roster.check()
        return Opened(experiment, directory, roster, False, saved)


def check_same(path: Path, before: Experiment, now: Experiment) -> None:
    if differences := before.differences(now):
        raise BadInput(f"the experiment of {path} has changed: before and now, {differences[0]}")


@contextlib.contextmanager
def _held(path: Path) -> Iterator[RunDirectory]:
    directory = RunDirectory(path)
    try:
        yield directory
    except BaseException:
        directory.close()
        raise
