"""Time and memory at a preset's batch, rounds and population, and at ten times each."""

import harness

from marlwire_services.experiment import loading

# Little learning on a cheap game, so that any cost which grows with the run's length stands out.
LIGHT = {"learner.epochs": 1, "learner.minibatches": 1}
ROUNDS = LIGHT | {"play.steps": 1, "evaluation.every": 10}
EPOCHS = LIGHT | {"psro.response_steps": 500, "psro.payoff_episodes": 30, "evaluation.episodes": 4096}
CASES = [
    ("batch", "mappo", "spread3", "play.episodes", {"budget.rounds": 4}),
    ("batch", "dapm", "spread3", "rollout.episodes", {"budget.rounds": 1}),
    ("rounds", "mappo", "rps", "budget.rounds", ROUNDS),
    ("population", "psro", "rps", "budget.rounds", EPOCHS),
]
KEPT = ("real_steps", "training_seconds", "cpu_seconds", "peak_mb")


def measure():
    for grown, method, game, key, changes in CASES:
        section, name = key.split(".")
        default = getattr(getattr(loading.load(method, {"env": game}), section), name)
        for size in (default, 10 * default):
            run = harness.timed_run(method, {"env": game, key: size} | changes, memory=True)
            case = {"grown": grown, "method": method, "game": game, "size": size}
            yield case | {key: run[key] for key in KEPT} | {"settings": harness.described(changes)}


if __name__ == "__main__":
    harness.publish("scaling", measure)
