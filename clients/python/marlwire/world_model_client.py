"""A typed client for a world model."""

import json
from typing import Any

from marlwire import codec, spec_codec
from marlwire.data import Frame, History
from marlwire.environment_client import EnvironmentClient
from marlwire.state_client import STATE, StateClient
from marlwire.v1 import environment_pb2
from marlwire.v1 import world_model_pb2 as pb


class WorldModelClient(EnvironmentClient, StateClient):
    services = (*EnvironmentClient.services, pb.DESCRIPTOR.services_by_name["WorldModelService"], STATE)

    async def configure(self, settings: dict[str, Any], seed: int) -> None:
        """Starts a fresh model of `game`."""
        game = spec_codec.encode_game(self.game)
        request = environment_pb2.OpenRequest(game=game, options_json=json.dumps(settings), seed=seed)
        await self.call("Open", request, "control")

    async def imagine(self, batch: str, history: History, seed: int, purpose: str) -> Frame:
        """Starts episodes that go on from the history's last frame."""
        request = environment_pb2.ResetRequest(batch=batch, seed=seed)
        codec.put_history(request.history, history)
        return await self._frame("Reset", request, purpose, history.active.shape[1])

    async def observe(self, history: History, held_out: bool = False) -> dict[str, float]:
        request = pb.ObserveRequest(held_out=held_out)
        codec.put_history(request.history, history)
        return dict((await self.call("Observe", request, "experience")).figures)
