"""A game behind the wire contract."""

from dataclasses import dataclass

import numpy as np

from marlwire import checks, codec, spec_codec, tensors
from marlwire.data import Array, Frame
from marlwire.errors import BadInput, NotFound, Refused
from marlwire.server import Servicer
from marlwire.v1 import environment_pb2 as pb
from marlwire_envs import catalogue, zoo
from marlwire_envs.game import Batch, Game

MAX_BATCHES = 1024


@dataclass
class OpenBatch:
    episodes: Batch
    live: Array
    held_out: bool
    report_states: bool
    report_pictures: bool


class EnvironmentServicer(Servicer):
    """`own_game` is a module or `FILE.py:factory`, which `Open` gives when it names no built-in game."""

    services = (pb.DESCRIPTOR.services_by_name["EnvironmentService"],)

    def __init__(self, own_game: str | None = None) -> None:
        super().__init__()
        self.own_game = own_game
        self.batches: dict[str, OpenBatch] = {}
        self.game: Game  # No other call passes the gate before `Open`.

    def Open(self, request: pb.OpenRequest) -> pb.OpenResponse:
        options = codec.json_object(request.options_json)
        if self.own_game and not request.name:
            self.game = zoo.open_game(self.own_game, options)
        else:
            self.game = catalogue.open_built_in(request.name, options)
        for name in list(self.batches):
            self._forget(name)
        return pb.OpenResponse(game=spec_codec.encode_game(self.game.spec))

    def Reset(self, request: pb.ResetRequest) -> pb.ResetResponse:
        kind = request.WhichOneof("start")
        if kind not in ("seeds", "states"):
            raise BadInput("a real game starts from seeds or from saved states")
        starts = tensors.decode(getattr(request, kind))
        shape = checks.leading(starts, 1 if kind == "seeds" else 2)
        starts = checks.array(kind, starts, shape, np.uint64 if kind == "seeds" else np.float64)
        if request.rows:
            batch, rows = self._batch(request.batch), np.array(request.rows)
            if len(rows) != len(starts) or (np.diff(rows) <= 0).any() or rows[-1] >= len(batch.live):
                raise BadInput(f"expected {len(starts)} ascending rows below {len(batch.live)}")
        else:
            batch, rows = self._new(request.batch, len(starts), request), np.arange(len(starts))
        begin = batch.episodes.reset if kind == "seeds" else batch.episodes.restore
        response = pb.ResetResponse()
        _report(batch, rows, begin(rows, starts), response.frame)
        return response

    def Step(self, request: pb.StepRequest) -> pb.StepResponse:
        batch = self._batch(request.batch)
        rows = np.flatnonzero(batch.live)
        if not len(rows):
            raise Refused(f"every episode of the batch {request.batch!r} is over")
        given = [tensors.decode(actions) for actions in request.actions]
        frame = batch.episodes.step(rows, checks.actions(self.game.spec.seats, given, (len(rows),)))
        response = pb.StepResponse()
        _report(batch, rows, frame, response.frame)
        return response

    def Fork(self, request: pb.ForkRequest) -> pb.ForkResponse:
        source, rows = self._batch(request.batch), np.array(request.rows, np.int64)
        checks.leading(rows)
        if rows.max() >= len(source.live) or not source.live[rows].all():
            raise BadInput("only unfinished episodes of the batch can be forked")
        distinct, copies = np.unique(rows, return_inverse=True)
        states = source.episodes.save(distinct)[copies]
        fork = self._new(request.new_batch, len(rows), source)
        fork.episodes.restore(np.arange(len(rows)), states)
        fork.live[:] = True
        return pb.ForkResponse()

    def Close(self, request: pb.CloseRequest) -> pb.CloseResponse:
        self._forget(request.batch)
        return pb.CloseResponse()

    def _batch(self, name: str) -> OpenBatch:
        if name not in self.batches:
            raise NotFound(f"there is no batch {name!r}")
        return self.batches[name]

    def _new(self, name: str, size: int, like: pb.ResetRequest | OpenBatch) -> OpenBatch:
        """Making a batch's episodes can be costly, so those of one with the same name are used again."""
        old = self.batches.get(name)
        if old and (len(old.live), old.held_out) == (size, like.held_out):
            episodes = old.episodes
        else:
            if old:
                self._forget(name)
            if len(self.batches) >= MAX_BATCHES:
                raise Refused(f"{MAX_BATCHES} batches are open, which is the limit; close some")
            episodes = self.game.batch(size, like.held_out)
        batch = self.batches[name] = OpenBatch(
            episodes, np.zeros(size, bool), like.held_out, like.report_states, like.report_pictures
        )
        return batch

    def _forget(self, name: str) -> None:
        self._batch(name).episodes.close()
        del self.batches[name]


def _report(batch: OpenBatch, rows: Array, frame: Frame, into: pb.Frame) -> None:
    batch.live[rows] = frame.active.any(1)
    if not batch.held_out:
        frame.metrics = {}
    if batch.report_states:
        frame.states = batch.episodes.save(rows)
    if batch.report_pictures:
        frame.pictures = batch.episodes.draw(rows)
    codec.put_frame(into, frame)
