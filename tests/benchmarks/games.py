"""Speed of the Harvest and Melting Pot games under random play, in this process."""

import time

import numpy as np
import psutil

from marlwire_envs.catalogue import open_built_in


def measure(name, size, batches, **options):
    game, rng, rows = open_built_in(name, options), np.random.default_rng(0), np.arange(size)
    before, batch = psutil.Process().memory_info().rss, game.batch(size, False)
    reset_s = step_s = steps = total = rewarded = 0
    for _ in range(batches):
        start = time.process_time()
        batch.reset(rows, rng.integers(2**64, size=size, dtype=np.uint64))
        begun, live = time.process_time(), rows
        while len(live):
            frame = batch.step(live, list(rng.integers(8, size=(2, len(live)))))
            steps, total = steps + len(live), total + frame.rewards.sum(0)
            rewarded += frame.rewards.any(1).sum()
            live = live[frame.active.any(1)]
        reset_s, step_s = reset_s + begun - start, step_s + time.process_time() - begun
    episodes, held_mb = size * batches, (psutil.Process().memory_info().rss - before) / size / 1e6
    print(
        f"{name}: {steps / step_s:,.0f} steps/s, {steps / (step_s + reset_s):,.0f} with resets of "
        f"{reset_s / episodes:.3f} s; {held_mb:.0f} MB a row; returns {(total / episodes).round(2)}; "
        f"a reward in {rewarded / steps:.3%} of steps"
    )


if __name__ == "__main__":
    measure("harvest-timer", 64, 20)
    measure("harvest", 64, 20)
    measure("scissors", 32, 6)
    measure("harvest-rgb", 32, 2)
