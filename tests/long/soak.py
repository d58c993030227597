"""Memory and threads of every service over a long run. Usage: soak.py OUT.csv [MINUTES]"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import MARLWIRE, SMALL, TINY_WORLD, options, rounds_done, wait_until

# Every role takes part. The buffer is full within the first minutes, and the link keeps the load light.
SETTINGS = SMALL | TINY_WORLD | {"env": "spread2", "play.every": 1, "world_model.capacity": 5000}
SETTINGS |= {"link.delay_ms": 20, "play.steps": 5, "budget.rounds": None, "evaluation.every": 20}
MAX_GROWTH_MB, MAX_MORE_THREADS = 8, 2


def main(out, minutes=30):
    with tempfile.TemporaryDirectory() as folder:
        run, samples = Path(folder, "run"), []
        settings = options(SETTINGS | {"budget.seconds": 60 * float(minutes) + 20})
        with subprocess.Popen([*MARLWIRE, "run", "dyna-dapm", "--out", run, *settings]) as process:
            wait_until(lambda: rounds_done(run), 300)
            summary = json.loads((run / "summary.json").read_text())
            watched = {s["name"]: psutil.Process(s["pid"]) for s in summary["services"]}
            watched["orchestrator"] = psutil.Process(process.pid)
            while process.poll() is None and len(samples) < 6 * float(minutes) * len(watched) - len(watched):
                samples += [
                    (name, p.memory_info().rss / 2**20, p.num_threads()) for name, p in watched.items()
                ]
                time.sleep(10)
        print(rounds_done(run), "rounds")
    rows = []
    for name, own in pd.DataFrame(samples, columns=["service", "mb", "threads"]).groupby("service"):
        sixth = len(own) // 6
        early, late = own[sixth : 2 * sixth], own[-sixth:]
        rows.append((name, early.mb.median(), late.mb.median(), early.threads.max(), late.threads.max()))
    table = pd.DataFrame(
        rows, columns=["service", "early_mb", "late_mb", "early_threads", "late_threads"]
    ).round(1)
    table.to_csv(out, index=False)
    print(table.to_string(index=False))
    assert process.returncode == 0
    assert (table.late_mb - table.early_mb).max() < MAX_GROWTH_MB
    assert (table.late_threads - table.early_threads).max() <= MAX_MORE_THREADS


if __name__ == "__main__":
    main(*sys.argv[1:])
