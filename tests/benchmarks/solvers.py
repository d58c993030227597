"""The meta-solvers on games with random payoffs, by CPU seconds."""

import statistics
import time

import harness
import numpy as np

from marlwire_services.games.solvers import solve

TRIES, PATIENCE_S = 3, 2
CASES = [
    *(("nash", kind, 2, size) for kind in ("general", "zero-sum", "symmetric") for size in (8, 80)),
    ("nash", "symmetric", 2, 300),
    ("replicator", "general", 2, 8),
    ("replicator", "general", 2, 80),
    ("replicator", "general", 3, 20),
]


def random_game(kind, seats, size, seed):
    payoffs = np.random.default_rng(seed).normal(size=(*[size] * seats, seats))
    if kind != "general":
        payoffs[..., 1] = payoffs[..., 0].T if kind == "symmetric" else -payoffs[..., 0]
    return payoffs


def measure():
    for solver, kind, seats, size in CASES:
        seconds, regrets = [], []
        for seed in range(TRIES):
            payoffs, began = random_game(kind, seats, size, seed), time.process_time()
            regrets.append(solve(payoffs, solver, kind == "symmetric", PATIENCE_S).regret)
            seconds.append(time.process_time() - began)
        case = {"solver": solver, "game": kind, "seats": seats, "members": size}
        yield case | {"median_ms": 1000 * statistics.median(seconds), "worst_regret": round(max(regrets), 9)}


if __name__ == "__main__":
    harness.publish("solvers", measure)
