"""Start-up, speed and memory as the seats grow in number. Under `dapm` each has a model of every other."""

import harness

CROWDED = {"pack": True, "rollout.episodes": 32, "rollout.steps": 10, "partner_model.updates": 2}
RUNS = [
    ("mappo", "spread3", 6, {}),
    ("mappo", "spread10", 1, {}),
    ("mappo", "spread20", 1, {"play.episodes": 32}),
    ("dapm", "spread3", 3, {}),
    ("dapm", "voltage33", 1, {"evaluation.max_steps": 25}),
    ("dapm", "spread10", 1, CROWDED),
    ("dapm", "spread20", 1, CROWDED),
]
KEPT = ("processes", "seconds_to_first_step", "real_steps_per_second", "peak_mb", "cpu_seconds")


def measure():
    for method, game, rounds, changes in RUNS:
        run = harness.timed_run(method, {"env": game, "budget.rounds": rounds} | changes, memory=True)
        case = {"method": method, "game": game, "rounds": rounds}
        yield case | {key: run[key] for key in KEPT} | {"settings": harness.described(changes)}


if __name__ == "__main__":
    harness.publish("agents", measure)
