"""A client for a service whose state goes into checkpoints."""

from marlwire import transport
from marlwire.calls import Client
from marlwire.v1 import state_pb2 as pb

STATE = pb.DESCRIPTOR.services_by_name["StateService"]


class StateClient(Client):
    async def save(self) -> bytes:
        return b"".join(piece.chunk for piece in await self.call("Export", pb.ExportRequest(), "checkpoint"))

    async def restore(self, data: bytes) -> None:
        await self.call("Import", [pb.ImportRequest(chunk=c) for c in transport.chunks(data)], "checkpoint")
