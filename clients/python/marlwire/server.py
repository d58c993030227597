"""A servicer as a running gRPC server, with the meter, stamps, health and reflection."""

import logging
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health
from grpc_reflection.v1alpha import reflection

from marlwire import codec, line, plugins, transport
from marlwire.errors import BadInput, CallFailed, Lost, MarlwireError, NotFound, Refused, validated
from marlwire.failures import LOST_TRAILER
from marlwire.health import Health
from marlwire.meter import Key, Meter
from marlwire.stamps import Gate
from marlwire.tls import Tls
from marlwire.v1 import meter_pb2

if TYPE_CHECKING:
    from marlwire.emulation import Links

METER = meter_pb2.DESCRIPTOR.services_by_name["MeterService"]
MAX_DETAILS = 1000
_CODES: dict[type[BaseException], grpc.StatusCode] = {
    BadInput: grpc.StatusCode.INVALID_ARGUMENT,
    DecodeError: grpc.StatusCode.INVALID_ARGUMENT,
    NotFound: grpc.StatusCode.NOT_FOUND,
    Refused: grpc.StatusCode.FAILED_PRECONDITION,
    CallFailed: grpc.StatusCode.ABORTED,
    Lost: grpc.StatusCode.ABORTED,
    NotImplementedError: grpc.StatusCode.UNIMPLEMENTED,
}
Behaviour = Callable[[list[bytes], grpc.ServicerContext], tuple[Any, list[bytes]]]
"""From the bytes received to the first request, for the meter, and the bytes to send."""


class Relayed(Exception):
    """Another server's status code, details and trailing metadata, to be passed on as they are."""


class Servicer:
    """Has a method per RPC of `services`, from request to response. A stream is a list."""

    services: ClassVar[tuple[ServiceDescriptor, ...]]
    threads: ClassVar[int] = transport.SERVER_THREADS

    def __init__(self) -> None:
        self.made, self.served, self.gate = Meter(), Meter(), Gate()
        self.health = Health(self.served, [service.full_name for service in (*self.services, METER)])
        # These two are for the calls that it makes.
        self.caller_tls: Tls | None = None
        self.links: Links | None = None

    def Read(self, request: meter_pb2.ReadRequest) -> meter_pb2.ReadResponse:
        if request.HasField("traffic_since"):
            return meter_pb2.ReadResponse(traffic=self.made.timeline.encode(request.traffic_since))
        made, served = self.made.encode(request.latency), self.served.encode(request.latency)
        return meter_pb2.ReadResponse(made=made, served=served)

    def Shape(self, request: meter_pb2.ShapeRequest) -> meter_pb2.ShapeResponse:
        from marlwire.emulation import Links
        from marlwire.links import LinkSettings

        settings = validated(LinkSettings, codec.json_object(request.settings_json or "{}"), "link.")
        self.links = Links(settings, request.shared_file) if settings.active else None
        return meter_pb2.ShapeResponse()

    def behaviour(self, method: MethodDescriptor) -> Behaviour:
        work, parse = getattr(self, method.name), GetMessageClass(method.input_type).FromString
        name, gate, stamped = method.name, self.gate, "stamp" in method.input_type.fields_by_name
        stream_in, stream_out = method.client_streaming, method.server_streaming

        def behave(received: list[bytes], context: grpc.ServicerContext) -> tuple[Any, list[bytes]]:
            requests: list[Any] = [parse(data) for data in received or [b""]]

            def answer() -> list[bytes]:
                result = work(requests if stream_in else requests[0])
                return [response.SerializeToString() for response in (result if stream_out else [result])]

            return requests[0], gate.apply(name, requests[0].stamp, answer) if stamped else answer()

        return behave


class Server:
    """With `tls`, it answers only callers that hold a certificate from `tls.authority`."""

    def __init__(
        self,
        servicer: Servicer,
        host: str = "127.0.0.1",
        port: int = 0,
        insecure: bool = False,
        tls: Tls | None = None,
    ):
        self.servicer = servicer
        self.grpc, self.address = transport.server(host, port, insecure, tls, servicer.threads)
        services = (*servicer.services, METER)
        handles = {method.name: self._handle(method) for service in services for method in service.methods}
        handlers = {
            service.full_name: {
                method.name: getattr(grpc, f"{transport.kind(method)}_rpc_method_handler")(
                    handles[method.name]
                )
                for method in service.methods
            }
            for service in services
        } | {line.LINE.full_name: {"Carry": line.handler(handles)}}
        self.grpc.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(*service) for service in handlers.items()]
        )
        servicer.health.add_to(self.grpc)
        names = [*handlers, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self.grpc)
        self.grpc.start()

    def _handle(self, method: MethodDescriptor) -> Callable[[Any, grpc.ServicerContext], Any]:
        behave, key, meter = self.servicer.behaviour(method), Key(method=method.name), self.servicer.served
        stream_in, stream_out = method.client_streaming, method.server_streaming

        def handle(incoming: Any, context: grpc.ServicerContext) -> Any:
            start, received = time.perf_counter(), list(incoming) if stream_in else [incoming]
            try:
                request, sent = behave(received, context)
            except Exception as error:
                meter.failed(key)
                code, details, trailers = error.args if isinstance(error, Relayed) else _status(error)
                context.set_trailing_metadata(trailers)
                context.abort(code, details)
            sizes = sum(map(len, received)), sum(map(len, sent))
            meter.answered(key, request, *sizes, time.perf_counter() - start)
            return iter(sent) if stream_out else sent[0]

        return handle


def _status(error: Exception) -> tuple[grpc.StatusCode, str, tuple[tuple[str, str], ...]]:
    code = _CODES.get(type(error), grpc.StatusCode.INTERNAL)
    if code == grpc.StatusCode.INTERNAL:
        logging.getLogger("marlwire").error("a call failed", exc_info=error)
    details = str(error) if isinstance(error, MarlwireError) else plugins.describe(error)
    return code, details[:MAX_DETAILS], (LOST_TRAILER,) if isinstance(error, Lost) else ()
