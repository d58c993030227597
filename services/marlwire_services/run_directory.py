"""The files of one run. Each is valid at any moment."""

import contextlib
import fcntl
import json
import math
import os
import shutil
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml

from marlwire.errors import BadInput
from marlwire.meter import COUNTS, Key
from marlwire_envs import catalogue
from marlwire_services import tables
from marlwire_services.experiment.settings import Experiment
from marlwire_services.tables import Row
from marlwire_services.tensorboard import Board

FORMAT_VERSION = 1
LIBRARIES = (
    "marlwire",
    "grpcio",
    "protobuf",
    "torch",
    "numpy",
    "gymnasium",
    "pettingzoo",
    "mpe2",
    "pandapower",
)
COLUMNS = {
    "progress.csv": "round seconds partner_queries real_steps model_steps network_bytes score",
    "ledger.csv": " ".join([*Key._fields, *COUNTS, "p50_ms", "p99_ms"]),
    "traffic.csv": "second site sent_bytes received_bytes",
}
LOGS = {
    "pairs.csv": "round ego partner member first_error error probes k horizon",
    "swaps.csv": "round seconds seat address name version outcome reason",
    "mixtures.csv": "round seat member name weight",
    "responses.csv": "round seat real_steps model_steps score",
}
"""Tables that only grow, and that a rollback cuts back."""
CHECKPOINT, SEATS = "checkpoint.zip", "seats.yaml"
RESULTS = ("returns.csv", "payoffs.csv", "profiles.csv", "episode.gif")
FILES = ("experiment.yaml", "summary.json", *RESULTS, "targets.json", CHECKPOINT, SEATS, *COLUMNS, *LOGS)
FOLDERS = ("policies", "logs", "tensorboard")


def file_name(name: str) -> str:
    return quote(name, safe="")


def policy_file(run: Path, seat: str, member: int | None = None, ours: bool = True) -> Path:
    stem = file_name(seat) if member is None else f"{file_name(seat)}@{member}"
    return run / "policies" / f"{stem}.{'safetensors' if ours else 'bin'}"


def outcome(row: Row) -> Row:
    """Of a row of progress: the score, and the method's and the game's own figures."""
    costs = COLUMNS["progress.csv"].split()
    own = {name: value for name, value in row.items() if name not in costs and not name.endswith("_queries")}
    return {"score": row["score"]} | own


def read_summary(run: Path) -> dict[str, Any]:
    try:
        summary: dict[str, Any] = json.loads((run / "summary.json").read_bytes())
        written = summary["format_version"]
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        raise BadInput(f"{run} is not a run directory: it has no readable summary.json") from None
    if written != FORMAT_VERSION:
        raise BadInput(f"{run} has format version {written}; this marlwire reads {FORMAT_VERSION}")
    return summary


def lock(run: Path) -> int | None:
    """A descriptor that holds the directory until it is closed, or None if an orchestrator holds it."""
    held = os.open(run, os.O_RDONLY)
    try:
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(held)
        return None
    return held


def is_held(run: Path) -> bool:
    """Whether an orchestrator is running in it."""
    if (held := lock(run)) is not None:
        os.close(held)
    return held is None


class RunDirectory:
    """Held by one orchestrator at a time, until `close`."""

    def __init__(self, path: Path) -> None:
        self.path, self._made = path, not path.exists()
        path.mkdir(parents=True, exist_ok=True)
        if (held := lock(path)) is None:
            raise BadInput(f"another orchestrator is running in {path}")
        self._held = held
        self._board: Board | None = None
        self.progress: list[Row] = []
        self.summary: dict[str, Any] = {"format_version": FORMAT_VERSION}

    def close(self) -> None:
        if self._board:
            self._board.close()
        os.close(self._held)

    def create(self, experiment: Experiment, **entries: Any) -> None:
        if taken := [name for name in (*FILES, *FOLDERS) if (self.path / name).exists()]:
            raise BadInput(
                f"{self.path} already holds a run ({taken[0]}); resume it, or choose another --out"
            )
        text = yaml.safe_dump(experiment.model_dump(mode="json"), sort_keys=False, allow_unicode=True)
        tables.replace_file(self.path / "experiment.yaml", text.encode())
        (self.path / "policies").mkdir()
        for name in COLUMNS:
            self.write(name, [])
        melting_pot = catalogue.family(experiment.env) == "meltingpot" and bool(find_spec("meltingpot"))
        libraries = (*LIBRARIES, *["dm-meltingpot"] * melting_pot)
        self.note(
            status="running", versions={name: version(name) for name in libraries}, services=[], **entries
        )

    def write(self, name: str, rows: list[Row]) -> None:
        tables.write(self.path / name, rows, (COLUMNS | LOGS).get(name, "").split())

    def log(self, name: str, rows: list[Row]) -> None:
        if rows and not (self.path / name).exists():
            self.write(name, [])
        if rows:
            tables.append(self.path / name, [{key: row[key] for key in LOGS[name].split()} for row in rows])

    def note(self, **entries: Any) -> None:
        self.summary |= {k: None if isinstance(v, float) and math.isnan(v) else v for k, v in entries.items()}
        tables.replace_file(self.path / "summary.json", json.dumps(self.summary, indent=2).encode() + b"\n")

    def add_progress(self, row: Row) -> None:
        self.progress.append(row)
        self._board = self._board or Board(self.path / "tensorboard")
        self._board.add(row)
        self._show_progress()

    def _show_progress(self) -> None:
        self.write("progress.csv", self.progress)
        if self.progress:
            self.note(**{key: self.progress[-1][key] for key in COLUMNS["progress.csv"].split()})

    def state(self) -> dict[str, Any]:
        sizes = {name: (self.path / name).stat().st_size for name in LOGS if (self.path / name).exists()}
        return {"progress": self.progress, "sizes": sizes}

    def load(self, progress: list[Row], sizes: dict[str, int]) -> None:
        """Takes back whatever was written after that state."""
        self.progress = progress
        for name in LOGS:
            if name not in sizes:
                (self.path / name).unlink(missing_ok=True)
            elif (self.path / name).exists() and (self.path / name).stat().st_size > sizes[name]:
                os.truncate(self.path / name, sizes[name])
        self._board = self._board or Board(self.path / "tensorboard")
        self._board.rewrite(progress)
        self._show_progress()

    def discard(self) -> None:
        """For a run that was refused before it began, so that a corrected command can take its place."""
        for name in FILES:
            (self.path / name).unlink(missing_ok=True)
        for name in FOLDERS:
            shutil.rmtree(self.path / name, ignore_errors=True)
        if self._made:
            with contextlib.suppress(OSError):
                self.path.rmdir()
