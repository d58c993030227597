"""Both ends of a line: a stream that stays open, and spares starting a call at every step."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc

from marlwire import transport
from marlwire.v1 import line_pb2 as pb

LINE = pb.DESCRIPTOR.services_by_name["LineService"]
CARRIED = frozenset({"Act", "Step"})
MAX_LINES = 1024
"""Each holds a thread of its server for as long as it is open."""
Handle = Callable[[bytes, grpc.ServicerContext], bytes]


class Lines:
    """A caller's, to one service. A line carries one call at a time, so calls that overlap open more."""

    def __init__(self, channel: grpc.aio.Channel) -> None:
        self._open = transport.stub(channel, LINE.methods[0])
        self._idle: list[Any] = []

    async def call(self, method: str, request: bytes, deadline_s: float) -> bytes:
        """Fails as a unary call would. A line on which anything went wrong is never used again."""
        line = self._idle.pop() if self._idle else None
        if line is None or line.done():
            line = self._open()
        try:
            async with asyncio.timeout(deadline_s):
                try:
                    await line.write(pb.CarryRequest(method=method, request=request).SerializeToString())
                except grpc.aio.AioRpcError as error:
                    # gRPC calls it INTERNAL when the connection breaks under a write.
                    raise _failure(grpc.StatusCode.UNAVAILABLE, error.details()) from None
                answer = await line.read()
        except BaseException as error:
            line.cancel()
            if isinstance(error, TimeoutError):
                raise _failure(grpc.StatusCode.DEADLINE_EXCEEDED) from None
            raise
        self._idle.append(line)
        return pb.CarryResponse.FromString(answer).response


def _failure(code: grpc.StatusCode, details: str | None = None) -> grpc.aio.AioRpcError:
    return grpc.aio.AioRpcError(code, grpc.aio.Metadata(), grpc.aio.Metadata(), details)


def handler(handles: Mapping[str, Handle]) -> "grpc.RpcMethodHandler[Any, Any]":
    """`handles` are those of the server's own methods, by name."""

    def carry(calls: Iterator[pb.CarryRequest], context: grpc.ServicerContext) -> Iterator[bytes]:
        for call in calls:
            if call.method not in CARRIED or call.method not in handles:
                context.abort(grpc.StatusCode.UNIMPLEMENTED, "this line does not carry that method")
            yield pb.CarryResponse(response=handles[call.method](call.request, context)).SerializeToString()

    carry.experimental_thread_pool = ThreadPoolExecutor(MAX_LINES)  # type: ignore[attr-defined]
    return grpc.stream_stream_rpc_method_handler(carry, pb.CarryRequest.FromString)
