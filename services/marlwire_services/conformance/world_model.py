"""The rules of a world model alone."""

from typing import Any

import numpy as np

from marlwire import codec, failures
from marlwire.data import Array, History
from marlwire.errors import CallFailed
from marlwire.v1 import environment_pb2 as pb
from marlwire.v1 import state_pb2
from marlwire.v1.world_model_pb2 import ObserveRequest
from marlwire_services.conformance import rules, samples, world
from marlwire_services.conformance.rules import Inapplicable, Rule, require, rule, same


class Model(world.World):
    """A world whose episodes start from real histories."""

    @property
    def forks(self) -> bool:
        return True

    def start(self, episodes: Array) -> pb.ResetRequest:
        return _from(samples.part(self.samples.history, 0, episodes % samples.EPISODES))

    async def observe(self, held_out: bool = False) -> tuple[ObserveRequest, dict[str, float]]:
        request = ObserveRequest(held_out=held_out)
        codec.put_history(request.history, self.samples.history)
        return request, dict((await self.call("Observe", request)).figures)


def _from(history: History) -> pb.ResetRequest:
    request = pb.ResetRequest(batch="a", seed=1)
    codec.put_history(request.history, history)
    return request


@rule("start from the last frame of a history of any length, whose early frames may be empty", "episodes")
async def histories(model: Model) -> str:
    real = model.samples.history
    if not (steps := min(len(real.rewards) - 1, 4)):
        raise Inapplicable("this game's episodes have one step")
    history = samples.part(real, steps, world.ROWS)
    history.active[:steps, 0] = False
    frame = await model.frame("Reset", _from(history), len(world.ROWS))
    require(
        np.array_equal(frame.active, history.active[-1]), "it starts with other seats active than the last"
    )
    await model.play("a", frame, 1)
    return f"it starts from histories of 0 and {steps} steps"


@rule("learn in Observe, but with held_out only measure, and give `error` between 0 and 1", "seeds")
async def observe(model: Model) -> str:
    await model.observe()
    before, (_, figures) = await model.course(), await model.observe(held_out=True)
    require(0 <= figures.get("error", -1) <= 1, f"it gave the figures {figures} for held-out steps")
    require(same(before, await model.course()), "it learned from held-out steps")
    request, _ = await model.observe()
    once = await model.course(steps=1)
    await rules.repeat(model.client, "Observe", request)
    require(same(once, await model.course(steps=1)), "it learned twice from a repeated Observe")
    return f"it takes real steps once, and is measured on held-out ones (error {figures['error']:.3f})"


@rule("put all that it has learned in Export, and take all of it back in Import", "observe")
async def export_and_import(model: Model) -> str:
    try:
        pieces = await model.call("Export", state_pb2.ExportRequest())
    except CallFailed as error:
        if not failures.unimplemented(error):
            raise
        raise Inapplicable("it has no StateService") from None
    before = await model.course()
    await model.call("Open", model.opening)
    chunks = [piece.chunk for piece in pieces] or [b""]
    await model.call("Import", [state_pb2.ImportRequest(chunk=chunk) for chunk in chunks])
    require(same(before, await model.course()), "it predicts differently after Open and Import")
    return "it comes back as it was"


RULES: list[Rule[Any]] = [
    *world.SHARED,
    histories,
    observe,
    export_and_import,
    world.latency,
    world.malformed_input,
]
