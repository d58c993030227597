"""A runner behind the wire contract. Its calls go out from an event loop on a thread of its own."""

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

import uvloop

from marlwire import checks, codec
from marlwire.calls import Caller
from marlwire.errors import BadInput, validated
from marlwire.server import Servicer
from marlwire.v1 import runner_pb2 as pb
from marlwire_services.experiment.settings import RunnerSettings
from marlwire_services.runner.runner import Runner

T = TypeVar("T")


class RunnerServicer(Servicer):
    services = (pb.DESCRIPTOR.services_by_name["RunnerService"],)

    def __init__(self) -> None:
        super().__init__()
        self.runner: Runner  # No other call passes the gate before `Assign`.
        self.loop = uvloop.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()

    def Assign(self, request: pb.AssignRequest) -> pb.AssignResponse:
        settings = validated(RunnerSettings, codec.json_object(request.settings_json))
        me, wire, stamp = request.runner, settings.wire, request.stamp
        if max([request.ego, *request.models]) >= len(request.game.seats):
            raise BadInput(f"the game has only {len(request.game.seats)} seats")
        caller = Caller(
            me.name,
            me.site,
            wire.deadline_s,
            wire.work_deadline_s,
            stamp.run_id,
            stamp.incarnation,
            self.made,
        )

        async def replace() -> None:
            old, self.runner = getattr(self, "runner", None), Runner(caller, request, settings)
            if old:
                await old.close()

        self._run(replace())
        return pb.AssignResponse()

    def Play(self, request: pb.PlayRequest) -> pb.PlayResponse:
        if not (0 < request.episodes <= checks.MAX_ROWS and request.steps):
            raise BadInput(f"a play has 1 to {checks.MAX_ROWS:,} episodes and at least one step")
        if request.purpose == "evaluate":
            return self._run(self.runner.evaluate(request))
        self._run(self.runner.play(request))
        return pb.PlayResponse()

    def Deliver(self, request: pb.DeliverRequest) -> pb.DeliverResponse:
        runner, states = self.runner, codec.optional(request, "states")
        experience = checks.experience(runner.game.seats, runner.ego, codec.experience(request.experience))
        if states is not None:
            states = checks.array("states", states, (*experience.rewards.shape, *states.shape[-1:]), "f8")
        runner.take_delivery(experience, states)
        return pb.DeliverResponse()

    def Probe(self, request: pb.ProbeRequest) -> pb.ProbeResponse:
        return pb.ProbeResponse(errors=self._run(self.runner.probe(request)))

    def Train(self, request: pb.TrainRequest) -> pb.TrainResponse:
        return pb.TrainResponse(figures=self._run(self.runner.train(request)))
