"""Running from Python."""

import time
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import uvloop

from marlwire_services import opening
from marlwire_services.conduct import Venue, conduct
from marlwire_services.experiment import loading
from marlwire_services.experiment.settings import Experiment
from marlwire_services.orchestrator.roster import Roster
from marlwire_services.orchestrator.rounds import Observer
from marlwire_services.tables import Row

T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    directory: Path
    experiment: Experiment
    summary: dict[str, Any]
    """As in `summary.json`."""
    progress: list[Row]
    """The rows of `progress.csv`."""


def run(
    method: str | Path,
    *,
    env: str | None = None,
    seed: int | None = None,
    rounds: int | None = None,
    out: str | Path | None = None,
    agents: dict[str, str] | None = None,
    services: dict[str, str] | None = None,
    settings: dict[str, Any] | None = None,
    tls: str | Path | None = None,
    observer: Observer | None = None,
) -> Result:
    """What `marlwire run` does. `method` is a preset or a file; `settings` may have dotted keys.

    Raises `MarlwireError`, with no process left, if the input is wrong or a service fails.
    """
    experiment = experiment_of(method, env, seed, rounds, settings or {})
    game = Path(experiment.env).stem if ".py:" in experiment.env else experiment.env.replace(":", ".")
    path = Path(out) if out else _unused_folder(f"{experiment.method}-{game}")
    return _conducted(opening.new(experiment, path, Roster(agents or {}, services or {})), observer, tls)


def resume(
    run: str | Path,
    *,
    agents: dict[str, str] | None = None,
    services: dict[str, str] | None = None,
    tls: str | Path | None = None,
    observer: Observer | None = None,
) -> Result:
    """What `marlwire resume` does. `agents` and `services` are the new addresses of any that have moved."""
    return _conducted(opening.resumed(Path(run), Roster(agents or {}, services or {})), observer, tls)


def experiment_of(
    method: str | Path, env: str | None, seed: int | None, rounds: int | None, settings: dict[str, Any]
) -> Experiment:
    """The options with a name of their own win over `settings`."""
    named = {"env": env, "seed": seed, "budget.rounds": rounds}
    return loading.load(method, settings | {key: value for key, value in named.items() if value is not None})


def _conducted(opened: opening.Opened, observer: Observer | None, tls: str | Path | None) -> Result:
    directory = complete(conduct(opened, observer, Venue(Path(tls) if tls else None)))
    return Result(directory.path, opened.experiment, directory.summary, directory.progress)


def _unused_folder(label: str) -> Path:
    path, number = Path("runs", f"{label}-{time.strftime('%Y%m%d-%H%M%S')}"), 1
    stem = path.name
    while path.exists():
        path, number = path.with_name(f"{stem}-{number + 1}"), number + 1
    return path


def complete(work: Coroutine[Any, Any, T]) -> T:
    """Runs it on an event loop of its own, also where one is running already, as in a notebook.

    Ctrl-C, or any exception from a signal handler, cancels the work and lets it tidy up first.
    """
    loop = uvloop.new_event_loop()
    task = loop.create_task(work)
    with ThreadPoolExecutor(1) as pool:
        finished = pool.submit(loop.run_until_complete, task)
        try:
            return finished.result()
        finally:
            loop.call_soon_threadsafe(task.cancel)
            pool.submit(loop.close)
