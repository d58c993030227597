"""The serving side of `StateService`."""

from abc import ABC, abstractmethod

from marlwire import transport
from marlwire.server import Servicer
from marlwire.v1 import state_pb2 as pb


class StatefulServicer(Servicer, ABC):
    @abstractmethod
    def save(self) -> bytes: ...

    @abstractmethod
    def restore(self, data: bytes) -> None: ...

    def Export(self, request: pb.ExportRequest) -> list[pb.ExportResponse]:
        with self.gate.lock:
            data = self.save()
        return [pb.ExportResponse(chunk=chunk) for chunk in transport.chunks(data)]

    def Import(self, requests: list[pb.ImportRequest]) -> pb.ImportResponse:
        self.restore(b"".join(piece.chunk for piece in requests))
        return pb.ImportResponse()
