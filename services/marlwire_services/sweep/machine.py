"""What runs were measured on."""

import platform
from collections.abc import Iterable
from pathlib import Path

import psutil

from marlwire_services import run_directory, tables
from marlwire_services.tables import Row


def describe() -> Row:
    """A virtual machine may hide its processor's generation from the name, so family and model follow it."""
    lines = Path("/proc/cpuinfo").read_text().splitlines() if psutil.LINUX else []
    cpu = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    processor = cpu.get("model name", platform.machine())
    if "cpu family" in cpu:
        processor += f" (family {cpu['cpu family']}, model {cpu['model']})"
    cores = len(psutil.Process().cpu_affinity() or ()) if psutil.LINUX else psutil.cpu_count()
    return {"processor": processor, "cores": cores, "python": platform.python_version()}


def write(runs: Iterable[Path], folder: Path) -> None:
    """A row for each machine, as the runs noted it: finished runs may come from another than this one."""
    rows = [
        summary.get("machine", {}) | summary["versions"] for summary in map(run_directory.read_summary, runs)
    ]
    tables.write(
        folder / "machine.csv", list({repr(row): row for row in rows}.values()), ["processor", "cores"]
    )
