"""What real games and world models share on the wire: named batches that step, fork and close."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from marlwire import checks, codec, tensors
from marlwire.data import Array, Frame
from marlwire.errors import BadInput, NotFound, Refused
from marlwire.server import Servicer
from marlwire.spec import GameSpec
from marlwire.v1 import environment_pb2 as pb
from marlwire_envs.game import Batch

MAX_BATCHES = 1024


@dataclass
class OpenBatch:
    episodes: Batch
    live: Array
    held_out: bool = False
    report_states: bool = False
    report_pictures: bool = False

    def report(self, rows: Array, frame: Frame, into: pb.Frame) -> None:
        self.live[rows] = frame.active.any(1)
        if not self.held_out:
            frame.metrics = {}
        if self.report_states:
            frame.states = self.episodes.save(rows)
        if self.report_pictures:
            frame.pictures = self.episodes.draw(rows)
        codec.put_frame(into, frame)


class BatchServicer(Servicer, ABC):
    def __init__(self) -> None:
        super().__init__()
        self.batches: dict[str, OpenBatch] = {}
        self.spec: GameSpec  # No other call passes the gate before `Open`.

    @abstractmethod
    def copy(self, source: OpenBatch, rows: Array, name: str) -> None:
        """Holds a new batch of those unfinished episodes."""

    def serve(self, spec: GameSpec) -> None:
        self.spec = spec
        for name in list(self.batches):
            self.forget(name)

    def Step(self, request: pb.StepRequest) -> pb.StepResponse:
        batch = self.batch(request.batch)
        rows = np.flatnonzero(batch.live)
        if not len(rows):
            raise Refused(f"every episode of the batch {request.batch!r} is over")
        given = [tensors.decode(actions) for actions in request.actions]
        frame = batch.episodes.step(rows, checks.actions(self.spec.seats, given, (len(rows),)))
        response = pb.StepResponse()
        batch.report(rows, frame, response.frame)
        return response

    def Fork(self, request: pb.ForkRequest) -> pb.ForkResponse:
        source, rows = self.batch(request.batch), np.array(request.rows, np.int64)
        checks.leading(rows)
        if rows.max() >= len(source.live) or not source.live[rows].all():
            raise BadInput("only unfinished episodes of the batch can be forked")
        self.copy(source, rows, request.new_batch)
        return pb.ForkResponse()

    def Close(self, request: pb.CloseRequest) -> pb.CloseResponse:
        self.forget(request.batch)
        return pb.CloseResponse()

    def batch(self, name: str) -> OpenBatch:
        if name not in self.batches:
            raise NotFound(f"there is no batch {name!r}")
        return self.batches[name]

    def rows_of(self, request: pb.ResetRequest, count: int) -> tuple[OpenBatch, Array]:
        batch, rows = self.batch(request.batch), np.array(request.rows)
        if len(rows) != count or (np.diff(rows) <= 0).any() or rows[-1] >= len(batch.live):
            raise BadInput(f"expected {count} ascending rows below {len(batch.live)}")
        return batch, rows

    def hold(self, name: str, batch: OpenBatch) -> OpenBatch:
        if name not in self.batches and len(self.batches) >= MAX_BATCHES:
            raise Refused(f"{MAX_BATCHES} batches are open, which is the limit; close some")
        self.batches[name] = batch
        return batch

    def forget(self, name: str) -> None:
        self.batch(name).episodes.close()
        del self.batches[name]
