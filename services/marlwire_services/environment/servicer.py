"""A game behind the wire contract."""

import numpy as np

from marlwire import checks, codec, spec_codec, tensors
from marlwire.data import Array
from marlwire.environment_client import EnvironmentClient
from marlwire.errors import BadInput
from marlwire.v1 import environment_pb2 as pb
from marlwire_envs import catalogue, zoo
from marlwire_services.environment.batches import BatchServicer, OpenBatch


class EnvironmentServicer(BatchServicer):
    """`own_game` is a module or `FILE.py:factory`, which `Open` gives when it names no built-in game."""

    services = EnvironmentClient.services

    def __init__(self, own_game: str | None = None) -> None:
        super().__init__()
        self.own_game = own_game

    def Open(self, request: pb.OpenRequest) -> pb.OpenResponse:
        options = codec.json_object(request.options_json)
        if self.own_game and not request.name:
            self.game = zoo.open_game(self.own_game, options)
        else:
            self.game = catalogue.open_built_in(request.name, options)
        self.serve(self.game.spec)
        return pb.OpenResponse(game=spec_codec.encode_game(self.spec))

    def Reset(self, request: pb.ResetRequest) -> pb.ResetResponse:
        kind = request.WhichOneof("start")
        if kind not in ("seeds", "states"):
            raise BadInput("a real game starts from seeds or from saved states")
        starts = tensors.decode(getattr(request, kind))
        shape = checks.leading(starts, 1 if kind == "seeds" else 2)
        starts = checks.array(kind, starts, shape, np.uint64 if kind == "seeds" else np.float64)
        if request.rows:
            batch, rows = self.rows_of(request, len(starts))
        else:
            batch, rows = self._new(request.batch, len(starts), request), np.arange(len(starts))
        begin = batch.episodes.reset if kind == "seeds" else batch.episodes.restore
        response = pb.ResetResponse()
        batch.report(rows, begin(rows, starts), response.frame)
        return response

    def copy(self, source: OpenBatch, rows: Array, name: str) -> None:
        distinct, copies = np.unique(rows, return_inverse=True)
        states = source.episodes.save(distinct)[copies]
        fork = self._new(name, len(rows), source)
        fork.episodes.restore(np.arange(len(rows)), states)
        fork.live[:] = True

    def _new(self, name: str, size: int, like: pb.ResetRequest | OpenBatch) -> OpenBatch:
        """Making a batch's episodes can be costly, so those of one with the same name are used again."""
        old = self.batches.get(name)
        if old and (len(old.live), old.held_out) == (size, like.held_out):
            episodes = old.episodes
        else:
            if old:
                self.forget(name)
            episodes = self.game.batch(size, like.held_out)
        asked = like.held_out, like.report_states, like.report_pictures
        return self.hold(name, OpenBatch(episodes, np.zeros(size, bool), *asked))
