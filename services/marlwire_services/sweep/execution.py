"""Running a study's trials side by side, skipping those that are done."""

import asyncio
import contextlib
import fcntl
from collections.abc import Callable
from itertools import count
from pathlib import Path

from marlwire.calls import together
from marlwire.errors import BadInput, MarlwireError
from marlwire_services import opening, run_directory
from marlwire_services.conduct import conduct
from marlwire_services.experiment import loading
from marlwire_services.orchestrator.roster import Roster
from marlwire_services.orchestrator.rounds import Observer
from marlwire_services.sweep import machine
from marlwire_services.sweep.plan import Study, Trial

CORES_PER_RUN = 2


async def run_all(
    study: Study, folder: Path, outside: dict[str, str], jobs: int | None, observer: Callable[[str], Observer]
) -> None:
    """A run that fails does not stop the others, but bad input does."""
    folder.mkdir(parents=True, exist_ok=True)
    here = machine.describe()
    jobs = jobs or max(here["cores"] // CORES_PER_RUN, 1)
    slots, failures = asyncio.Semaphore(jobs), []

    async def run(trial: Trial, agents: dict[str, str]) -> None:
        path = folder / trial.folder
        async with slots:
            try:
                opened = _open(trial, agents, path)
                opened.directory.note(machine=here | {"jobs": jobs})
                await conduct(opened, observer(trial.name))
            except BadInput:
                raise
            except MarlwireError as error:
                failures.append(f"{trial.name}: {error}")

    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"another sweep is writing to {folder}") from None
        runs = [*((trial, outside) for trial in study.trials), *((trial, {}) for trial in study.random_play)]
        due = [(trial, agents) for trial, agents in runs if not _done(trial, agents, folder)]
        await together(run(*pair) for pair in due)
    if failures:
        raise MarlwireError(f"{len(failures)} of {len(runs)} runs failed; the first is {failures[0]}")


def _open(trial: Trial, agents: dict[str, str], path: Path) -> opening.Opened:
    """An unfinished run is resumed if it can be, and otherwise set aside."""
    if path.exists():
        with contextlib.suppress(BadInput):
            if run_directory.read_summary(path).get("outside", {}).keys() == agents.keys():
                return opening.resumed(path, Roster(agents), trial.experiment)
        spares = (path.with_name(f"{path.name}.unfinished-{n}") for n in count(1))
        path.rename(next(spare for spare in spares if not spare.exists()))
    return opening.new(trial.experiment, path, Roster(agents))


def _done(trial: Trial, outside: dict[str, str], folder: Path) -> bool:
    path = folder / trial.folder
    summary = run_directory.read_summary(path) if (path / "summary.json").exists() else {}
    if summary.get("status") != "finished":
        return False
    if loading.load(path / "experiment.yaml") != trial.experiment:
        raise BadInput(f"{path} was run with other settings; choose another --out")
    if summary.get("outside", {}).keys() != outside.keys():
        raise BadInput(f"{path} was run with outside agents in other seats; choose another --out")
    return True
