"""Fronts someone else's agent with our server: TLS, health, metrics and the meter."""

import contextlib
import threading
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass

from marlwire import transport
from marlwire.errors import BadInput
from marlwire.server import Behaviour, Relayed, Servicer
from marlwire.v1 import agent_pb2

AGENT = agent_pb2.DESCRIPTOR.services_by_name["AgentService"]
WATCH_INTERVAL_S = 0.5
DESCRIBE_DEADLINE_S = 10
NO_DEADLINE_S = 1e9
"""gRPC reports more than this as the time left of a call with no deadline."""


class Sidecar(Servicer):
    """Passes every call on as bytes. Stamps are the agent's to check."""

    services = (AGENT,)
    threads = 32

    def __init__(self, upstream: str) -> None:
        super().__init__()
        host = transport.check_address(upstream).rpartition(":")[0]
        if host not in ("localhost", "127.0.0.1", "[::1]"):
            raise BadInput(f"the upstream is called in plaintext, so it must be on 127.0.0.1, not {host}")
        self._channel = transport.blocking_channel(upstream)
        self._closed = threading.Event()
        self.health.set(False)
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        """Stops watching the upstream."""
        self._closed.set()

    def _watch(self) -> None:
        describe = transport.stub(self._channel, AGENT.methods_by_name["Describe"])
        while not self._closed.is_set():
            try:
                describe(b"", timeout=DESCRIBE_DEADLINE_S)
                self.health.set(True)
            except grpc.RpcError:
                self.health.set(False)
            self._closed.wait(WATCH_INTERVAL_S)

    def behaviour(self, method: MethodDescriptor) -> Behaviour:
        if method.containing_service is not AGENT:
            return super().behaviour(method)
        stub, kind = transport.stub(self._channel, method), GetMessageClass(method.input_type)
        start = stub if method.server_streaming else stub.future

        def relay(received: list[bytes], context: grpc.ServicerContext) -> tuple[Any, list[bytes]]:
            left_s = context.time_remaining()
            request = iter(received) if method.client_streaming else received[0]
            call = start(request, timeout=left_s if left_s < NO_DEADLINE_S else None)
            context.add_callback(call.cancel)
            try:
                sent = list(call) if method.server_streaming else [call.result()]
            except (grpc.RpcError, grpc.FutureCancelledError):
                raise Relayed(call.code(), call.details() or "", call.trailing_metadata() or ()) from None
            # Parsed only to count its rows.
            first = kind()
            with contextlib.suppress(DecodeError):
                first.ParseFromString(received[0] if received else b"")
            return first, sent

        return relay
