"""Steps a second of whole runs: each method, and each game. Presets are cut short, and otherwise as named."""

import harness

EPOCH = {"psro.response_steps": 1600, "psro.first_steps": 1600}
PLANNED_EPOCH = EPOCH | {
    "world_model.first_updates": 0,
    "world_model.updates": 10,
    "planning.warm_start": 1,
    "planning.from_epoch": 1,
}
FEW_ENGINES = {"play.episodes": 8, "evaluation.episodes": 1, "evaluation.max_steps": 25}
RUNS = [
    ("mappo", "spread3", 12, {}),
    ("masac", "spread3", 2, {}),
    ("matd3", "spread3", 2, {}),
    ("maddpg", "spread3", 2, {}),
    ("dapm", "spread3", 4, {}),
    ("dapm-paper", "spread3", 2, {}),
    ("dyna-dapm", "spread3", 2, {"world_model.first_updates": 0}),
    ("psro", "harvest-timer", 1, EPOCH),
    ("dyna-psro", "harvest-timer", 1, PLANNED_EPOCH),
    ("dyna-psro-dapm", "harvest-timer", 1, PLANNED_EPOCH),
    ("dyna-psro-paper", "harvest-timer", 1, PLANNED_EPOCH | {"psro.first_steps": 640}),
    ("mappo", "mpe2.simple_spread_v4", 2, {"play.episodes": 128}),
    ("mappo", "voltage33", 4, {"evaluation.max_steps": 25}),
    ("mappo", "harvest", 6, {}),
    ("mappo", "harvest-rgb", 6, FEW_ENGINES),
    ("mappo", "scissors", 6, FEW_ENGINES),
    ("mappo", "rps", 16, {}),
]
KEPT = ("real_steps_per_second", "model_steps_per_second", "queries_per_second", "cpu_seconds")


def measure():
    for interface, runs in zip(harness.INTERFACES, (RUNS, RUNS[:1]), strict=True):
        for method, game, rounds, changes in runs:
            run = harness.timed_run(method, {"env": game, "budget.rounds": rounds} | changes, interface)
            case = {"method": method, "game": game, "interface": interface, "rounds": rounds}
            yield case | {key: run[key] for key in KEPT} | {"settings": harness.described(changes)}


if __name__ == "__main__":
    harness.publish("training", measure)
