"""A servicer as a running gRPC server, with the meter, stamps, health and reflection."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from marlwire import plugins, transport
from marlwire.errors import BadInput, CallFailed, MarlwireError, NotFound, Refused
from marlwire.meter import Key, Meter
from marlwire.stamps import Gate
from marlwire.tls import Tls
from marlwire.v1 import meter_pb2

METER = meter_pb2.DESCRIPTOR.services_by_name["MeterService"]
MAX_DETAILS = 1000
_CODES: dict[type[BaseException], grpc.StatusCode] = {
    BadInput: grpc.StatusCode.INVALID_ARGUMENT,
    DecodeError: grpc.StatusCode.INVALID_ARGUMENT,
    NotFound: grpc.StatusCode.NOT_FOUND,
    Refused: grpc.StatusCode.FAILED_PRECONDITION,
    CallFailed: grpc.StatusCode.ABORTED,
    NotImplementedError: grpc.StatusCode.UNIMPLEMENTED,
}


class Servicer:
    """Has a method per RPC of `services`, from request to response. A stream is a list."""

    services: ClassVar[tuple[ServiceDescriptor, ...]]

    def __init__(self) -> None:
        self.made, self.served, self.gate = Meter(), Meter(), Gate()
        self.caller_tls: Tls | None = None
        """The credentials of the calls that it makes."""

    def Read(self, request: meter_pb2.ReadRequest) -> meter_pb2.ReadResponse:
        made, served = self.made.encode(request.latency), self.served.encode(request.latency)
        return meter_pb2.ReadResponse(made=made, served=served)


class Server:
    def __init__(
        self,
        servicer: Servicer,
        host: str = "127.0.0.1",
        port: int = 0,
        insecure: bool = False,
        tls: Tls | None = None,
    ):
        self.servicer = servicer
        self.grpc, self.address = transport.server(host, port, insecure, tls)
        services = (*servicer.services, METER)
        for service in services:
            handlers = {method.name: self._handler(method) for method in service.methods}
            self.grpc.add_generic_rpc_handlers(
                [grpc.method_handlers_generic_handler(service.full_name, handlers)]
            )
        names = [service.full_name for service in services]
        health_pb2_grpc.add_HealthServicer_to_server(_health(servicer.served, names), self.grpc)
        reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], self.grpc)
        self.grpc.start()

    def _handler(self, method: MethodDescriptor) -> "grpc.RpcMethodHandler[Any, Any]":
        work, parse = getattr(self.servicer, method.name), GetMessageClass(method.input_type).FromString
        key, meter, gate = Key(method=method.name), self.servicer.served, self.servicer.gate
        stamped = "stamp" in method.input_type.fields_by_name
        stream_in, stream_out = method.client_streaming, method.server_streaming

        def handle(incoming: Any, context: grpc.ServicerContext) -> Any:
            start, received = time.perf_counter(), list(incoming) if stream_in else [incoming]
            try:
                requests: list[Any] = [parse(data) for data in received or [b""]]

                def answer() -> list[bytes]:
                    result = work(requests if stream_in else requests[0])
                    return [response.SerializeToString() for response in (result if stream_out else [result])]

                sent = gate.apply(method.name, requests[0].stamp, answer) if stamped else answer()
            except Exception as error:
                meter.failed(key)
                context.abort(*_status(error))
            sizes = sum(map(len, received)), sum(map(len, sent))
            meter.answered(key, requests[0], *sizes, time.perf_counter() - start)
            return iter(sent) if stream_out else sent[0]

        kind = (
            f"{'stream' if stream_in else 'unary'}_{'stream' if stream_out else 'unary'}_rpc_method_handler"
        )
        make: Callable[..., grpc.RpcMethodHandler[Any, Any]] = getattr(grpc, kind)
        return make(handle)


def _status(error: Exception) -> tuple[grpc.StatusCode, str]:
    code = _CODES.get(type(error), grpc.StatusCode.INTERNAL)
    if code == grpc.StatusCode.INTERNAL:
        logging.getLogger("marlwire").error("a call failed", exc_info=error)
    return code, (str(error) if isinstance(error, MarlwireError) else plugins.describe(error))[:MAX_DETAILS]


def _health(meter: Meter, names: list[str]) -> Any:
    """Checks are answered on a thread of their own, so that a busy service is not taken for a dead one."""
    servicer = health.HealthServicer()
    for name in names:
        servicer.set(name, health_pb2.HealthCheckResponse.SERVING)
    check = servicer.Check

    def counted(request: Any, context: grpc.ServicerContext) -> Any:
        start, response = time.perf_counter(), check(request, context)
        sizes = request.ByteSize(), response.ByteSize()
        meter.answered(Key(method="Check"), request, *sizes, time.perf_counter() - start)
        return response

    counted.experimental_thread_pool = ThreadPoolExecutor(1)  # type: ignore[attr-defined]
    servicer.Check = counted
    return servicer
