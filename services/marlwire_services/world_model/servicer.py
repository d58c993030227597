"""A world model behind the wire contract. It answers like an environment."""

import numpy as np

from marlwire import checks, codec, spec_codec
from marlwire.data import Array, Frame
from marlwire.errors import BadInput, validated
from marlwire.v1 import environment_pb2 as pb
from marlwire.v1 import world_model_pb2
from marlwire.world_model_client import WorldModelClient
from marlwire_services.environment.batches import BatchServicer, OpenBatch
from marlwire_services.learning.settings import WorldModelSettings
from marlwire_services.learning.world_model import WorldModel
from marlwire_services.stateful import StatefulServicer
from marlwire_services.world_model.imagined import Imagined


class WorldModelServicer(BatchServicer, StatefulServicer):
    services = WorldModelClient.services

    def Open(self, request: pb.OpenRequest) -> pb.OpenResponse:
        settings = validated(WorldModelSettings, codec.json_object(request.options_json), "world_model.")
        if not request.game.seats:
            raise BadInput("a world model is opened with the game that it is to model")
        self.model = WorldModel(spec_codec.decode_game(request.game), settings, request.seed)
        self.serve(self.model.game)
        return pb.OpenResponse(game=request.game)

    def Reset(self, request: pb.ResetRequest) -> pb.ResetResponse:
        if request.WhichOneof("start") != "history":
            raise BadInput("a world model starts from histories")
        history = checks.history(self.spec.seats, codec.history(request.history))
        active, episodes = history.active[-1], Imagined(self.model, history, request.seed)
        if request.rows:
            batch, rows = self.rows_of(request, len(active))
            assert isinstance(batch.episodes, Imagined)
            batch.episodes.replace(rows, episodes)
            batch.live[rows] = active.any(1)
        else:
            self.hold(request.batch, OpenBatch(episodes, active.any(1)))
        views, response = [view[-1] for view in history.views], pb.ResetResponse()
        nothing = np.zeros(active.shape, np.float32)
        codec.put_frame(response.frame, Frame(views, active, nothing, nothing.astype(bool)))
        return response

    def copy(self, source: OpenBatch, rows: Array, name: str) -> None:
        assert isinstance(source.episodes, Imagined)
        self.hold(name, OpenBatch(source.episodes.fork(rows), np.ones(len(rows), bool)))

    def Observe(self, request: world_model_pb2.ObserveRequest) -> world_model_pb2.ObserveResponse:
        history = checks.history(self.spec.seats, codec.history(request.history))
        if not history.active[:-1].any():
            raise BadInput("the history holds no step")
        work = self.model.measure if request.held_out else self.model.learn
        return world_model_pb2.ObserveResponse(figures=work(history))

    def save(self) -> bytes:
        return self.model.save() if hasattr(self, "model") else b""

    def restore(self, data: bytes) -> None:
        self.model.restore(data)
