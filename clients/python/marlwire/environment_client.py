"""A typed client for a world."""

import json
from collections.abc import Sequence
from typing import Any, ClassVar

from google.protobuf.descriptor import ServiceDescriptor

from marlwire import checks, codec, spec_codec
from marlwire.calls import Caller, Client
from marlwire.data import Array, Frame
from marlwire.errors import BadInput
from marlwire.spec import GameSpec
from marlwire.v1 import environment_pb2 as pb
from marlwire.v1.meter_pb2 import Endpoint


class EnvironmentClient(Client):
    """Frames are checked against `game`, which `open` sets."""

    services: ClassVar[tuple[ServiceDescriptor, ...]] = (
        pb.DESCRIPTOR.services_by_name["EnvironmentService"],
    )

    def __init__(self, caller: Caller, callee: Endpoint, game: GameSpec | None = None) -> None:
        super().__init__(caller, callee)
        self.game = game or GameSpec(())

    async def open(self, name: str, options: dict[str, Any]) -> GameSpec:
        request = pb.OpenRequest(name=name, options_json=json.dumps(options))
        self.game = spec_codec.decode_game((await self.call("Open", request, "control")).game)
        return self.game

    async def reset(
        self,
        batch: str,
        starts: Array,
        purpose: str,
        rows: Sequence[int] = (),
        held_out: bool = False,
        report_states: bool = False,
        report_pictures: bool = False,
    ) -> Frame:
        """`starts` are seeds [rows] or saved states [rows, size]."""
        request = pb.ResetRequest(
            batch=batch,
            rows=rows,
            held_out=held_out,
            report_states=report_states,
            report_pictures=report_pictures,
        )
        codec.put(request, **{"seeds" if starts.ndim == 1 else "states": starts})
        return await self._frame("Reset", request, purpose, len(starts))

    async def step(self, batch: str, actions: list[Array], purpose: str) -> Frame:
        request = pb.StepRequest(batch=batch)
        codec.put_all(request.actions, actions)
        return await self._frame("Step", request, purpose, len(actions[0]))

    async def fork(self, batch: str, new_batch: str, rows: Sequence[int], purpose: str) -> None:
        await self.call("Fork", pb.ForkRequest(batch=batch, new_batch=new_batch, rows=rows), purpose)

    async def close_batch(self, batch: str, purpose: str) -> None:
        await self.call("Close", pb.CloseRequest(batch=batch), purpose)

    async def _frame(self, method: str, request: Any, purpose: str, rows: int) -> Frame:
        response = await self.call(method, request, purpose)
        try:
            return checks.frame(self.game.seats, codec.frame(response.frame), rows)
        except BadInput as error:
            raise self.wrong(method, error) from None
