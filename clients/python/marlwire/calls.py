"""The caller's side of every call: deadlines, stamps, retries and the meter."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Awaitable, Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeVar

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health_pb2

from marlwire import meter, transport
from marlwire.errors import BadInput, CallFailed
from marlwire.meter import Key, Meter
from marlwire.stamps import CLAIMS
from marlwire.tls import Tls
from marlwire.v1 import meter_pb2
from marlwire.v1.meter_pb2 import Endpoint

RETRY_WAITS_S = (0.1, 0.4)
WATCH_INTERVAL_S = 2.0
WORK = frozenset({"Configure", "Open", "Learn", "Fit", "Save", "Restore", "Observe", "Export", "Import"})
"""Methods that may compute for long."""
ERRANDS = frozenset({"Play", "Probe", "Train", "Refit"})
"""Methods that consist of other calls, whose deadlines bound them and name the one at fault."""
ERRAND_DEADLINE_S = 86_400.0
_COMMON = (
    health_pb2.DESCRIPTOR.services_by_name["Health"].methods_by_name["Check"],
    *meter_pb2.DESCRIPTOR.services_by_name["MeterService"].methods,
)
T = TypeVar("T")


@dataclass
class Caller:
    """Who calls, for which run, and how patiently."""

    name: str = "user"
    site: str = ""
    deadline_s: float = 60.0
    work_deadline_s: float = 900.0
    run_id: int = field(default_factory=lambda: secrets.randbits(64) | 1)
    incarnation: int = 0
    meter: Meter = field(default_factory=Meter)
    tls: Tls | None = None
    """For the callees whose endpoint asks for it."""


class Client:
    """One channel to one service."""

    services: ClassVar[tuple[ServiceDescriptor, ...]]

    def __init__(self, caller: Caller, callee: Endpoint) -> None:
        self.caller, self.callee = caller, callee
        self.link = "network" if callee.outside or callee.site != caller.site else "local"
        if callee.tls and caller.tls is None:
            option = "--caller-tls" if caller.name.endswith(".runner") else "--tls"
            raise BadInput(f"{self} needs TLS, and {caller.name} has no certificate; give it {option} DIR")
        self._channel = transport.channel(callee.address, caller.tls if callee.tls else None)
        own = (method for service in self.services for method in service.methods)
        self._methods = {method.name: method for method in (*own, *_COMMON)}
        self._stubs: dict[str, Any] = {}

    def __str__(self) -> str:
        return f"{self.callee.name} at {self.callee.address}"

    async def close(self) -> None:
        await self._channel.close()

    async def check_health(self) -> None:
        """Waits up to the deadline for the service to be there. One with no health service passes."""
        try:
            await self.call("Check", health_pb2.HealthCheckRequest(), "telemetry", wait_for_ready=True)
        except CallFailed as error:
            cause = error.__cause__
            if not isinstance(cause, grpc.aio.AioRpcError) or cause.code() != grpc.StatusCode.UNIMPLEMENTED:
                raise

    async def read_meter(self, latency: bool = False) -> tuple[dict[Key, meter.Account], ...]:
        """The calls that the service has made, and those that it has served."""
        response = await self.call("Read", meter_pb2.ReadRequest(latency=latency), "telemetry")
        return meter.decode(response.made), meter.decode(response.served)

    async def call(self, name: str, request: Any, purpose: str, wait_for_ready: bool = False) -> Any:
        """A stream, in or out, is a list of messages."""
        caller, method = self.caller, self._methods[name]
        requests = request if method.client_streaming else [request]
        if "stamp" in method.input_type.fields_by_name:
            stamp = requests[0].stamp
            stamp.run_id, stamp.incarnation = caller.run_id, caller.incarnation
            stamp.request_id = secrets.randbits(64) | 1
        sent = [message.SerializeToString() for message in requests]
        if (size := max(map(len, sent))) > transport.MAX_MESSAGE_BYTES:
            raise CallFailed(
                f"a {name} request to {self.callee.name} of {size:,} bytes is over the limit of "
                f"{transport.MAX_MESSAGE_BYTES:,}; lower play.episodes or rollout.episodes"
            )
        key = Key(caller.name, self.callee.name, self.link, name, purpose)
        slow = name in WORK or name in ERRANDS
        deadline_s = (
            ERRAND_DEADLINE_S if name in ERRANDS else caller.work_deadline_s if slow else caller.deadline_s
        )
        waits = list(RETRY_WAITS_S)
        while True:
            start, attempt = time.perf_counter(), self._attempt(name, sent, deadline_s, wait_for_ready)
            try:
                received = await (self._watched(attempt) if slow else attempt)
                break
            except grpc.aio.AioRpcError as error:
                caller.meter.failed(key)
                if error.code() != grpc.StatusCode.UNAVAILABLE or not waits:
                    raise self._failure(name, error, deadline_s) from error
            await asyncio.sleep(waits.pop(0))
        sizes = sum(map(len, sent)), sum(map(len, received))
        caller.meter.answered(key, requests[0], *sizes, time.perf_counter() - start)
        try:
            responses = [GetMessageClass(method.output_type).FromString(data) for data in received]
        except DecodeError:
            raise self.wrong(name, "it is not a message of the marlwire.v1 contract") from None
        return responses if method.server_streaming else responses[0]

    def wrong(self, method: str, what: object) -> CallFailed:
        return CallFailed(f"{self} gave a wrong answer to {method}: {what}")

    async def _attempt(self, name: str, sent: list[bytes], deadline_s: float, wait: bool) -> list[bytes]:
        method = self._methods[name]
        if name not in self._stubs:
            kind = "_".join(
                "stream" if s else "unary" for s in (method.client_streaming, method.server_streaming)
            )
            self._stubs[name] = getattr(self._channel, kind)(f"/{method.containing_service.full_name}/{name}")
        request = iter(sent) if method.client_streaming else sent[0]
        call = self._stubs[name](request, timeout=deadline_s, wait_for_ready=wait or None)
        return [data async for data in call] if method.server_streaming else [await call]

    async def _watched(self, attempt: Awaitable[T]) -> T:
        """A slow call may outlast the short deadline only while its service answers health checks."""
        task = asyncio.ensure_future(attempt)
        try:
            while not (await asyncio.wait([task], timeout=WATCH_INTERVAL_S))[0]:
                await self.check_health()
            return task.result()
        finally:
            task.cancel()

    def _failure(self, name: str, error: grpc.aio.AioRpcError, deadline_s: float) -> Exception:
        details = " ".join((error.details() or "").split())
        match error.code():
            case grpc.StatusCode.DEADLINE_EXCEEDED:
                call = "a health check" if name == "Check" else name
                return CallFailed(f"{self} did not answer {call} within {deadline_s:g} s")
            case grpc.StatusCode.UNAVAILABLE:
                return CallFailed(f"{self} is unreachable for {name}: it has died, or the link is down")
            case grpc.StatusCode.RESOURCE_EXHAUSTED:
                details += "; lower wire.batch, or the episodes of play, rollout or evaluation"
            case grpc.StatusCode.ABORTED if name in ERRANDS:
                return CallFailed(details)
            case grpc.StatusCode.INVALID_ARGUMENT if name in CLAIMS:
                return BadInput(
                    details if name == "Open" else f"{self.callee.name} refuses its seat: {details}"
                )
        return CallFailed(f"{self} failed in {name} ({error.code().name}): {details}")


async def together(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """Their results, in order. The first to fail cancels the rest."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        return await asyncio.gather(*tasks)
    except BaseException:
        for task in tasks:
            task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.gather(*tasks, return_exceptions=True)
        raise
