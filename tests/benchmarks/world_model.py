"""A served world model over gRPC, with each preset's network: steps learned and steps imagined a second."""

import asyncio
import time

import harness
import numpy as np

from marlwire.world_model_client import WorldModelClient
from marlwire_envs.catalogue import open_built_in
from marlwire_services.conformance import samples
from marlwire_services.experiment import loading
from marlwire_services.learning.settings import WorldModelSettings
from support import connected, served

PRESETS = {"spread3": "dyna-dapm", "harvest-timer": "dyna-psro", "harvest-rgb": "dyna-psro"}
ROWS, STEPS, CALLS = (8, 512), 2, 5


async def timed(work):
    began = time.perf_counter()
    result = await work
    return time.perf_counter() - began, result


async def speeds(client, real, rows):
    """Medians of a few calls."""
    episodes, learning, stepping = np.arange(rows) % samples.EPISODES, [], []
    for call in range(CALLS):
        learning.append((await timed(client.observe(samples.part(real, STEPS, episodes))))[0])
        frame = await client.imagine("batch", samples.part(real, 0, episodes), call, "plan")
        stepping.append(
            (await timed(client.step("batch", samples.moves(client.game, frame, call), "plan")))[0]
        )
    return {
        "steps_learned_per_second": rows * STEPS / np.median(learning),
        "steps_imagined_per_second": rows / np.median(stepping),
    }


async def on_game(address, name):
    real, experiment = samples.play(open_built_in(name, {})), loading.load(PRESETS[name], {"env": name})
    async with connected(WorldModelClient, address, real.game) as client:
        await client.configure(
            experiment.world_model.model_dump(include=set(WorldModelSettings.model_fields)), seed=0
        )
        return [{"game": name, "rows": rows} | await speeds(client, real.history, rows) for rows in ROWS]


def measure():
    with served("world-model") as address:
        for name in PRESETS:
            yield from asyncio.run(on_game(address, name))


if __name__ == "__main__":
    harness.publish("world_model", measure)
