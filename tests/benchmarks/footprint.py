"""Seconds from the command to the first step, and the peak memory (PSS) of all of a run's processes."""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

RUNS = [
    "dapm --env spread3 --rounds 10",
    "dapm --env voltage33 --rounds 5",
    "dapm --env spread20 --rounds 3 --set pack=true --set rollout.episodes=32 --set evaluation.episodes=64",
]


def megabytes(process):
    total = 0
    for member in [process, *process.children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            total += member.memory_full_info().pss
    return total / 1e6


def measure(arguments):
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "marlwire_services", "run", *arguments.split(), "--out", out]
        start, peak = time.monotonic(), 0.0
        with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            first = process.stderr.readline()
            assert "services are up" in first, first
            up = time.monotonic() - start
            while process.poll() is None:
                peak = max(peak, megabytes(process))
                time.sleep(0.25)
        summary = json.loads(Path(out, "summary.json").read_text())
    services = summary["services"]
    print(
        f"{arguments}\n  {len(services)} services in {len({s['pid'] for s in services})} processes, "
        f"up in {up:.1f} s, peak {peak:,.0f} MB, {summary['status']} after {summary['seconds']:.0f} s"
    )


if __name__ == "__main__":
    for run in sys.argv[1:] or RUNS:
        measure(run)
