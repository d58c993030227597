"""A runner behind the wire contract. Its calls go out from an event loop on a thread of its own."""

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

import numpy as np
import uvloop

from marlwire import checks, codec, tensors
from marlwire.calls import Caller
from marlwire.data import History
from marlwire.errors import BadInput, Refused, validated
from marlwire.v1 import runner_pb2 as pb
from marlwire_services import packing
from marlwire_services.experiment.settings import RunnerSettings
from marlwire_services.runner import training
from marlwire_services.runner.client import RunnerClient
from marlwire_services.runner.runner import Runner
from marlwire_services.stateful import StatefulServicer

T = TypeVar("T")


class RunnerServicer(StatefulServicer):
    services = RunnerClient.services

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
            self.caller_tls,
            self.links,
            keeps_lines=True,
        )

        async def replace() -> None:
            old, self.runner = getattr(self, "runner", None), Runner(caller, request, settings)
            if old:
                await old.contacts.close()

        self.made.reset()
        self._run(replace())
        return pb.AssignResponse()

    def Play(self, request: pb.PlayRequest) -> pb.PlayResponse:
        if not (0 < request.episodes <= checks.MAX_ROWS and request.steps):
            raise BadInput(f"a play has 1 to {checks.MAX_ROWS:,} episodes and at least one step")
        return self._run(self.runner.play(request))

    def Deliver(self, request: pb.DeliverRequest) -> pb.DeliverResponse:
        runner, states = self.runner, codec.optional(request, "states")
        experience = checks.experience(runner.game.seats, runner.ego, codec.experience(request.experience))
        if states is not None:
            states = checks.array("states", states, (*experience.rewards.shape, *states.shape[-1:]), "f8")
        table = experience.active.shape[1:]
        given = codec.optional(request, "profiles")
        profiles = (
            np.zeros(table, np.uint32) if given is None else checks.array("profiles", given, table, "u4")
        )
        runner.take_delivery(experience, states, profiles, request.learn)
        if runner.planner:
            outcomes = tensors.decode(request.rewards), tensors.decode(request.terminated)
            history = History(experience.views, experience.actions, experience.active, *outcomes)
            runner.planner.remember(checks.history(runner.game.seats, history), profiles)
        return pb.DeliverResponse()

    def Probe(self, request: pb.ProbeRequest) -> pb.ProbeResponse:
        return self._run(self.runner.probe(request))

    def Refit(self, request: pb.RefitRequest) -> pb.RefitResponse:
        return pb.RefitResponse(figures=self._run(self.runner.planning.refit(request)))

    def Train(self, request: pb.TrainRequest) -> pb.TrainResponse:
        return pb.TrainResponse(figures=self._run(training.train(self.runner, request)))

    def save(self) -> bytes:
        if not hasattr(self, "runner"):
            raise Refused("it is not set up for this run: it has restarted")
        return packing.pack(self.runner.state())

    def restore(self, data: bytes) -> None:
        self._run(self.runner.load(packing.unpack(data)))
