"""Seeded SIGKILLs of services and of the orchestrator; every run must end as an unbroken one does.

Usage: faults.py OUT.csv [SEED]
"""

import contextlib
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import (
    MARLWIRE,
    SMALL,
    TINY_PSRO,
    TINY_WORLD,
    options,
    progress,
    rounds_done,
    summary,
    wait_until,
)

KILLS_PER_RUN = 10
COMMON = SMALL | {"env": "spread2", "budget.rounds": 45, "evaluation.every": 1, "checkpoint.every_s": 0}
COMMON |= {"link.delay_ms": 2}
RUNS = {
    "mappo": COMMON | {"play": {"episodes": 4, "steps": 10}},
    "dapm": COMMON | {"rollout": {"episodes": 4, "steps": 10}},
    "masac": COMMON | {"play": {"episodes": 4, "steps": 10}, "replay.updates": 1, "learner.batch": 16},
    "dyna-dapm": COMMON | TINY_WORLD | {"play": {"episodes": 2, "every": 3}},
    "dyna-psro": COMMON
    | TINY_PSRO
    | {"budget.rounds": 30, "psro.payoff_episodes": 1, "evaluation.episodes": 32},
}


def start(*arguments):
    return subprocess.Popen([*MARLWIRE, *map(str, arguments)], stdout=subprocess.DEVNULL)


def strike(run, process, rng):
    """One kill, at a moment and of a victim that the seed chooses. Gives the victim and the orchestrator."""
    before, kind = rounds_done(run), rng.choice(["service"] * 6 + ["orchestrator"] * 2 + ["checkpoint"] * 2)
    wait_until(lambda: rounds_done(run) > before and summary(run)["orchestrator"]["pid"] == process.pid, 300)
    if kind == "checkpoint":
        while not (run / ".checkpoint.zip.draft").exists():
            assert process.poll() is None, "the run ended before it could be struck"
    else:
        time.sleep(0.1 * rng.random())
    if kind == "service":
        victim, recoveries = rng.choice(summary(run)["services"]), summary(run).get("recoveries", 0)
        os.kill(victim["pid"], signal.SIGKILL)
        wait_until(lambda: summary(run).get("recoveries", 0) > recoveries, 300)
        return victim["name"], process
    process.kill()
    process.wait()
    torn = (run / ".checkpoint.zip.draft").exists()
    return "orchestrator, mid-checkpoint" if torn else "orchestrator", start("resume", run)


def main(out, seed=0):
    rng, rows = random.Random(int(seed)), []
    for method, settings in RUNS.items():
        with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
            whole, broken = Path(folder, "whole"), Path(folder, "broken")
            assert start("run", method, "--out", whole, *options(settings)).wait() == 0
            process, victims = start("run", method, "--out", broken, *options(settings)), []
            stack.callback(lambda: process.kill())  # noqa: B023
            for _ in range(KILLS_PER_RUN):
                victim, process = strike(broken, process, rng)
                victims.append(victim)
            assert process.wait() == 0
            same = progress(whole).equals(progress(broken))
            rows += [{"method": method, "victim": victim, "same_as_unbroken": same} for victim in victims]
    table = pd.DataFrame(rows)
    table.to_csv(out, index=False)
    print(table.value_counts().to_string())
    assert table.same_as_unbroken.all() and table.victim.str.contains("mid-checkpoint").any()


if __name__ == "__main__":
    main(*sys.argv[1:])
