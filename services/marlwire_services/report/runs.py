"""Finding and reading run directories."""

import csv
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from marlwire.errors import BadInput
from marlwire_services import run_directory
from marlwire_services.experiment import loading
from marlwire_services.experiment.settings import dotted
from marlwire_services.tables import unquoted

COLUMNS = {
    **run_directory.COLUMNS,
    **run_directory.LOGS,
    "pairs.csv": "round ego partner error probes k horizon",
    "payoffs.csv": "member_0 return_0",
}
TEXT = {"caller", "callee", "link", "method", "purpose", "ego", "partner", "site", "seat"}
TEXT |= {"address", "name", "version", "outcome", "reason", "run", "deviations"}


def read_table(path: Path, columns: str) -> pd.DataFrame:
    """`columns` must be there. Those in `TEXT` come back as they were before writing, the rest as numbers."""
    try:
        lines = list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))
    except (UnicodeDecodeError, csv.Error):
        raise BadInput(f"{path} is not CSV text in UTF-8") from None
    header, *rows = [row for row in lines if any(cell.strip() for cell in row)] or [[]]
    header = [name.strip() for name in header]
    if missing := [name for name in columns.split() if header.count(name) != 1]:
        raise BadInput(f"{path} needs one column {missing[0]!r}, in a first line with commas between names")
    if uneven := [row for row in rows if len(row) != len(header)]:
        raise BadInput(f"{path}: row {lines.index(uneven[0]) + 1} does not have {len(header)} cells")
    table = {}
    for index, name in enumerate(header):
        cells = [row[index] for row in rows]
        if name in TEXT:
            table[name] = pd.Series(map(unquoted, cells), dtype=object)
            continue
        try:
            table[name] = pd.to_numeric(pd.Series(cells, dtype=object))
        except ValueError as error:
            if name in columns.split():
                raise BadInput(f"{path}: {name} must be numbers: {error}") from None
    return pd.DataFrame(table)


@dataclass(eq=False)
class Run:
    path: Path
    name: str
    summary: dict[str, Any]
    experiment: dict[str, Any]

    def table(self, name: str) -> pd.DataFrame:
        """Empty if this run has no such file."""
        if not (self.path / name).exists():
            return pd.DataFrame(columns=COLUMNS[name].split())
        return read_table(self.path / name, COLUMNS[name])

    @cached_property
    def progress(self) -> pd.DataFrame:
        """By round, with `target` queries taken out of `partner_queries`."""
        progress = self.table("progress.csv").set_index("round")
        return progress.assign(partner_queries=progress.partner_queries - progress.get("target_queries", 0))

    @cached_property
    def swaps(self) -> pd.DataFrame:
        return self.table("swaps.csv")

    @cached_property
    def swapped(self) -> pd.DataFrame:
        return self.swaps[self.swaps.outcome == "swapped"]

    @cached_property
    def settings(self) -> dict[str, Any]:
        """By dotted key, without the seed or an unused link, and with who sat in from outside."""
        settings = {
            key: value
            for key, value in dotted(self.experiment).items()
            if key != "seed" and value is not None and (value or not key.startswith("link."))
        }
        outside = self.summary.get("outside", {})
        for seat in self.summary.get("seats", []):
            if seat["seat"] in outside:
                settings[f"outside.{seat['seat']}"] = f"{seat['name']} {seat['version']}".strip()
        for seat, swaps in self.swapped.groupby("seat"):
            settings[f"swapped.{seat}"] = ", ".join((swaps["name"] + " " + swaps.version).str.strip())
        return settings

    @property
    def status(self) -> str:
        return str(self.summary["status"]) + (", no evaluation" if self.progress.empty else "")

    @property
    def game_version(self) -> str:
        """That of the game's library, where the run recorded it."""
        env, versions = self.experiment["env"], self.summary["versions"]
        library = env.partition(".")[0] if "." in env else "marlwire"
        return f"{library} {versions[library]}" if library in versions else "not recorded"


def find(folders: Sequence[Path]) -> list[Run]:
    """Each folder is a run, or holds runs as a sweep's does. A run is named by what sets its path apart."""
    paths: dict[Path, Path] = {}
    for folder in folders:
        inside = [found.parent for found in sorted(folder.glob("*/summary.json"))]
        inside = [path for path in inside if ".unfinished-" not in path.name]
        for path in inside if inside and not (folder / "summary.json").exists() else [folder]:
            paths.setdefault(path.resolve(), path)
    shared = os.path.commonpath([path.parent for path in paths])
    return [_read(given, str(path.relative_to(shared))) for path, given in paths.items()]


def _read(path: Path, name: str) -> Run:
    summary, experiment = run_directory.read_summary(path), loading.read(path / "experiment.yaml")
    for file, content, keys in (
        ("summary.json", summary, ("status", "versions", "services")),
        ("experiment.yaml", experiment, ("method", "env", "env_args", "seed")),
    ):
        if missing := [key for key in keys if key not in content]:
            raise BadInput(f"{path / file} is not as a run wrote it: it has no {missing[0]}")
    return Run(path, name, summary, experiment)
