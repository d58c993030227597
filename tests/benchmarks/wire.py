"""What the wire adds: CPU seconds of all processes, for one run with it and without it (see `no_wire.py`).

Start-up is from the interpreter's start to the first step. Rounds are all that follows, evaluations included.
With `FULL=1` in the environment, the presets' own batches get their whole budget, which takes minutes.
"""

import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from clocks import family_cpu_s

from marlwire_services import tables
from marlwire_services.launcher import tune_this_process

BATCHES = {"mappo": "play", "dapm": "rollout"}
"""The section that holds each method's batch size."""
ROUNDS = {0.25: 4, 1: 6, 2: 2}
"""By the share of the preset's batch."""


class Stopwatch:
    def started(self, game, services):
        self.begun = family_cpu_s(), time.monotonic()

    def advanced(self, progress, evaluation):
        if progress >= 1:
            self.ended = family_cpu_s(), time.monotonic()

    def say(self, news):
        raise RuntimeError(news)


def timed(method, settings, wired):
    watch = Stopwatch()
    with tempfile.TemporaryDirectory() as folder:
        if wired:
            from marlwire import run
        else:
            from no_wire import run
        progress = run(method, out=folder, settings=settings, observer=watch).progress
        calls = sum(int(row["calls"]) for row in tables.read(Path(folder, "ledger.csv")))
    outcome = [(row["score"], row["partner_queries"], row["real_steps"]) for row in progress]
    return watch, calls, outcome


def compare(method, episodes, rounds):
    settings = {"env": "spread3", "seed": 100, "budget.rounds": rounds, "evaluation.film": False}
    settings[f"{BATCHES[method]}.episodes"] = episodes
    row, outcomes = {}, []
    for side in ("no_wire", "wire"):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            launched = time.monotonic()
            watch, calls, outcome = fresh.submit(timed, method, settings, side == "wire").result()
        outcomes.append(outcome)
        row |= {
            f"{side}_cpu_ms_per_round": round(1000 * (watch.ended[0] - watch.begun[0]) / rounds, 1),
            f"{side}_wall_ms_per_round": round(1000 * (watch.ended[1] - watch.begun[1]) / rounds, 1),
            f"{side}_start_up_cpu_s": round(watch.begun[0], 2),
            f"{side}_start_up_wall_s": round(watch.begun[1] - launched, 2),
        }
    assert outcomes[0] == outcomes[1], f"{method} goes differently without the wire"
    added = round(100 * (row["wire_cpu_ms_per_round"] / row["no_wire_cpu_ms_per_round"] - 1), 1)
    return {"rounds": rounds, "calls_per_round": round(calls / rounds), "added_cpu_percent": added} | row


def measure():
    from marlwire_services.experiment import loading

    full = bool(os.environ.get("FULL"))
    for method, section in BATCHES.items():
        preset = loading.load(method, {"env": "spread3"})
        for share, rounds in ROUNDS.items():
            episodes = int(share * getattr(preset, section).episodes)
            figures = compare(method, episodes, preset.budget.rounds if full and share == 1 else rounds)
            yield {"method": method, "episodes": episodes, "preset": share == 1} | figures


if __name__ == "__main__":
    # Imported here, so that the processes that are timed do not pay for it.
    from harness import publish

    tune_this_process()
    publish("wire", measure)
