"""The files of one run. Each is valid at any moment."""

import contextlib
import json
import math
import shutil
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml

from marlwire.errors import BadInput
from marlwire.meter import COUNTS, Key
from marlwire_services import tables
from marlwire_services.experiment.settings import Experiment
from marlwire_services.tables import Row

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
    "pairs.csv": "round ego partner error probes k horizon",
}
FILES = ("experiment.yaml", "summary.json", "returns.csv", *COLUMNS)
FOLDERS = ("policies", "logs")


def file_name(name: str) -> str:
    return quote(name, safe="")


def policy_file(run: Path, seat: str, ours: bool = True) -> Path:
    return run / "policies" / f"{file_name(seat)}.{'safetensors' if ours else 'bin'}"


def outcome(row: Row) -> Row:
    """Of a row of progress: the score, and the method's and the game's own figures."""
    costs = {*COLUMNS["progress.csv"].split(), "target_queries"}
    return {"score": row["score"]} | {name: value for name, value in row.items() if name not in costs}


def read_summary(run: Path) -> dict[str, Any]:
    try:
        summary: dict[str, Any] = json.loads((run / "summary.json").read_bytes())
        written = summary["format_version"]
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        raise BadInput(f"{run} is not a run directory: it has no readable summary.json") from None
    if written != FORMAT_VERSION:
        raise BadInput(f"{run} has format version {written}; this marlwire reads {FORMAT_VERSION}")
    return summary


class RunDirectory:
    def __init__(self, path: Path, experiment: Experiment) -> None:
        self.path, self._made = path, not path.exists()
        if taken := [name for name in (*FILES, *FOLDERS) if (path / name).exists()]:
            raise BadInput(f"{path} already holds a run ({taken[0]}); choose another --out")
        path.mkdir(parents=True, exist_ok=True)
        # Of two runs that race for the directory, only one can create this file.
        with (path / "experiment.yaml").open("x", encoding="utf-8") as file:
            yaml.safe_dump(experiment.model_dump(mode="json"), file, sort_keys=False, allow_unicode=True)
        (path / "policies").mkdir()
        for name in COLUMNS:
            self.write(name, [])
        self.progress: list[Row] = []
        self.summary: dict[str, Any] = {"format_version": FORMAT_VERSION}
        self.note(status="running", versions={name: version(name) for name in LIBRARIES}, services=[])

    def write(self, name: str, rows: list[Row]) -> None:
        tables.write(self.path / name, rows, COLUMNS.get(name, "").split())

    def note(self, **entries: Any) -> None:
        self.summary |= {k: None if isinstance(v, float) and math.isnan(v) else v for k, v in entries.items()}
        tables.replace_file(self.path / "summary.json", json.dumps(self.summary, indent=2).encode() + b"\n")

    def add_progress(self, row: Row) -> None:
        self.progress.append(row)
        self.write("progress.csv", self.progress)
        self.note(**{key: row[key] for key in COLUMNS["progress.csv"].split()})

    def discard(self) -> None:
        """For a run that was refused before it began, so that a corrected command can take its place."""
        for name in FILES:
            (self.path / name).unlink(missing_ok=True)
        for name in FOLDERS:
            shutil.rmtree(self.path / name, ignore_errors=True)
        if self._made:
            with contextlib.suppress(OSError):
                self.path.rmdir()
