"""Stopping a run at a checkpoint and resuming it, with networks alone and with full replay buffers."""

import time
from functools import partial

import harness

from marlwire_services.run_directory import CHECKPOINT
from support import rounds_done, table, wait_until

ENDLESS = harness.ONE_EVALUATION | {"budget.rounds": 10**6, "evaluation.every": 1}
CASES = [
    ("dapm", "networks", 1, {}),
    ("masac", "full replay buffers", 8, {"play.episodes": 1024, "replay.updates": 1}),
]


def has_done(run, rounds):
    return rounds_done(run) >= rounds


def measure():
    for method, state, rounds, changes in CASES:
        with harness.scratch() as run:
            with harness.under_way(harness.run_command(method, ENDLESS | changes, run)) as (process, _):
                wait_until(partial(has_done, run, rounds))
                began = time.perf_counter()
                process.terminate()
                process.communicate()
            row = {"method": method, "holds": state, "checkpoint_mb": (run / CHECKPOINT).stat().st_size / 1e6}
            row["seconds_to_stop"] = time.perf_counter() - began
            row["slowest_save_ms"] = table(run, "ledger").query("purpose == 'checkpoint'").p99_ms.max()
            for interface in harness.INTERFACES:
                with harness.under_way(harness.resume_command(run, interface)) as (process, seconds):
                    row[f"seconds_to_resume, {interface}"] = seconds
                    process.kill()
        yield row


if __name__ == "__main__":
    harness.publish("checkpoints", measure)
