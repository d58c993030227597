"""The standard health service: beside a service's own methods, and on a plaintext port for probes."""

import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from marlwire import transport
from marlwire.meter import Key, Meter


def _status(serving: bool) -> Any:
    return health_pb2.HealthCheckResponse.SERVING if serving else health_pb2.HealthCheckResponse.NOT_SERVING


class Health:
    """Checks are answered on a thread of their own, so that a busy service is not taken for a dead one."""

    def __init__(self, meter: Meter, names: list[str]) -> None:
        self._names, self._servicer = ["", *names], health.HealthServicer()
        self.set(True)
        check = self._servicer.Check

        def counted(request: Any, context: grpc.ServicerContext) -> Any:
            start, response = time.perf_counter(), check(request, context)
            sizes = request.ByteSize(), response.ByteSize()
            meter.answered(Key(method="Check"), request, *sizes, time.perf_counter() - start)
            return response

        counted.experimental_thread_pool = ThreadPoolExecutor(1)  # type: ignore[attr-defined]
        self._servicer.Check = counted

    def set(self, serving: bool) -> None:
        self.serving = serving
        for name in self._names:
            self._servicer.set(name, _status(serving))

    def add_to(self, server: grpc.Server) -> None:
        health_pb2_grpc.add_HealthServicer_to_server(self._servicer, server)


def probe_server(services: Mapping[str, Health], host: str, port: int) -> tuple[grpc.Server, str]:
    """A running server with `Check` alone: of the service with that name, or of them all."""

    def check(request: Any, context: grpc.ServicerContext) -> Any:
        if request.service and request.service not in services:
            context.abort(grpc.StatusCode.NOT_FOUND, "no such service")
        asked = [services[request.service]] if request.service else services.values()
        return health_pb2.HealthCheckResponse(status=_status(all(one.serving for one in asked)))

    server, address = transport.server(host, port, insecure=True)
    handler: grpc.RpcMethodHandler[Any, Any] = grpc.unary_unary_rpc_method_handler(
        check, health_pb2.HealthCheckRequest.FromString, health_pb2.HealthCheckResponse.SerializeToString
    )
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(health.SERVICE_NAME, {"Check": handler})]
    )
    server.start()
    return server, address
