"""Each built-in game alone under random play, in this process, by its CPU seconds."""

import time
from contextlib import closing

import harness
import numpy as np
import psutil

from marlwire_envs.catalogue import open_built_in
from marlwire_services.conformance.samples import moves

SIZES = {
    "spread3": (1, 4096),
    "spread20": (1, 256),
    "voltage33": (1, 256),
    "harvest": (1, 1024),
    "harvest-timer": (1, 1024),
    "rps": (1, 4096),
    "scissors": (1, 8),
    "harvest-rgb": (1, 8),
}
LEAST_SECONDS = 0.3


def play(game, size):
    """Whole episodes, until they have taken long enough to time."""
    rows, before = np.arange(size), psutil.Process().memory_info().rss
    resetting = stepping = steps = 0
    until = time.process_time() + LEAST_SECONDS
    with closing(game.batch(size, held_out=False)) as batch:
        while time.process_time() < until:
            began, live = time.process_time(), rows
            frame = batch.reset(rows, (rows + steps).astype(np.uint64))
            resetting += time.process_time() - began
            while len(live := live[frame.active.any(1)]):
                actions, began = moves(game.spec, frame, steps), time.process_time()
                frame = batch.step(live, actions)
                stepping, steps = stepping + time.process_time() - began, steps + len(live)
        held_mb = (psutil.Process().memory_info().rss - before) / 1e6
    return {
        "steps_per_second": steps / stepping,
        "with_resets": steps / (stepping + resetting),
        "mb_gained": max(round(held_mb), 0),
    }


def measure():
    for name, sizes in SIZES.items():
        game = open_built_in(name, {})
        for size in sizes:
            yield {"game": name, "episodes_side_by_side": size} | play(game, size)


if __name__ == "__main__":
    harness.publish("games", measure)
