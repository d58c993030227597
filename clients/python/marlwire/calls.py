"""The caller's side of every call: deadlines, stamps, retries and the meter."""

import asyncio
import contextlib
import functools
import secrets
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health_pb2

from marlwire import failures, line, meter, transport
from marlwire.errors import BadInput, CallFailed, Lost
from marlwire.meter import Key, Meter
from marlwire.timeline import FRAMING_BYTES, RECEIVED, SENT
from marlwire.tls import Tls
from marlwire.v1 import meter_pb2
from marlwire.v1.meter_pb2 import Endpoint

if TYPE_CHECKING:
    from marlwire.emulation import Links

RETRY_WAITS_S = (0.1, 0.4)
WATCH_INTERVAL_S = 2.0
POLL_INTERVAL_S = 0.05
WORK = frozenset({"Configure", "Open", "Learn", "Fit", "Save", "Restore", "Observe", "Export", "Import"})
"""Methods that may compute for long."""
ERRANDS = frozenset({"Play", "Probe", "Train", "Refit"})
"""Methods that consist of other calls, whose deadlines bound them and name the one at fault."""
ERRAND_DEADLINE_S = 86_400.0
CHECK = health_pb2.DESCRIPTOR.services_by_name["Health"].methods_by_name["Check"]
_COMMON = (
    CHECK,
    *meter_pb2.DESCRIPTOR.services_by_name["MeterService"].methods,
)
_NOT_SERVING = health_pb2.HealthCheckResponse.NOT_SERVING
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
    links: "Links | None" = None
    """The emulated network, if any."""
    keeps_lines: bool = False
    """Whether it calls services on loopback over a `marlwire.line`, unless they are outside ones."""


class _Method(NamedTuple):
    """What a call needs of a descriptor, which is slow to read."""

    descriptor: MethodDescriptor
    stamped: bool
    stream_in: bool
    stream_out: bool
    parse: Callable[[bytes], Any]


@functools.cache
def _methods(services: tuple[ServiceDescriptor, ...]) -> dict[str, _Method]:
    return {
        method.name: _Method(
            method,
            "stamp" in method.input_type.fields_by_name,
            method.client_streaming,
            method.server_streaming,
            GetMessageClass(method.output_type).FromString,
        )
        for method in (*(own for service in services for own in service.methods), *_COMMON)
    }


class Client:
    """One channel to one service."""

    services: ClassVar[tuple[ServiceDescriptor, ...]]

    def __init__(self, caller: Caller, callee: Endpoint) -> None:
        self.caller, self.callee = caller, callee
        self.link = "network" if callee.outside or callee.site != caller.site else "local"
        if callee.tls and caller.tls is None:
            raise BadInput(
                f"{self} needs TLS, and {caller.name} has no certificate; "
                "give --tls DIR, or --caller-tls DIR to a served runner"
            )
        self._channel = transport.channel(callee.address, caller.tls if callee.tls else None)
        caller.meter.callees[callee.name] = callee.role, callee.site != caller.site
        self._methods = _methods(self.services)
        self._stubs: dict[str, Any] = {}
        near = not callee.outside and not callee.tls and callee.address.startswith("127.0.0.1:")
        self._lines = line.Lines(self._channel) if caller.keeps_lines and near else None

    def __str__(self) -> str:
        return f"{self.callee.name} at {self.callee.address}"

    async def close(self) -> None:
        await self._channel.close()

    async def check_health(self) -> None:
        """Waits up to the deadline for the service to be serving. One with no health service passes."""
        give_up, request = time.monotonic() + self.caller.deadline_s, health_pb2.HealthCheckRequest()
        try:
            while (await self.call("Check", request, "telemetry", True)).status == _NOT_SERVING:
                if time.monotonic() > give_up:
                    raise Lost(f"{self} says that it is not serving, after {self.caller.deadline_s:g} s")
                await asyncio.sleep(POLL_INTERVAL_S)
        except CallFailed as error:
            if not failures.unimplemented(error):
                raise

    async def read_meter(self, latency: bool = False) -> tuple[dict[Key, meter.Account], ...]:
        """The calls that the service has made, and those that it has served."""
        response = await self.call("Read", meter_pb2.ReadRequest(latency=latency), "telemetry")
        return meter.decode(response.made), meter.decode(response.served)

    async def read_traffic(self, since: int) -> meter_pb2.Traffic:
        request = meter_pb2.ReadRequest(traffic_since=since)
        response: meter_pb2.ReadResponse = await self.call("Read", request, "telemetry")
        return response.traffic

    async def shape(self) -> None:
        """Gives a runner this caller's emulated network, or its lack of one, for its next `Assign`."""
        request = meter_pb2.ShapeRequest()
        if links := self.caller.links:
            request.settings_json, request.shared_file = links.settings.model_dump_json(), links.schedule.path
        await self.call("Shape", request, "telemetry")

    async def call(self, name: str, request: Any, purpose: str, wait_for_ready: bool = False) -> Any:
        """A stream, in or out, is a list of messages."""
        caller, method = self.caller, self._methods[name]
        requests = request if method.stream_in else [request]
        if method.stamped:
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
        sent_bytes, start, network = sum(map(len, sent)), time.perf_counter(), self.link == "network"
        if network and (wait_s := self._cross(name, SENT, sent_bytes)):
            await asyncio.sleep(wait_s)
        received, retrying_s = await self._answer(key, sent, wait_for_ready)
        received_bytes = sum(map(len, received))
        if network and (wait_s := self._cross(name, RECEIVED, received_bytes)):
            await asyncio.sleep(wait_s)
        seconds = time.perf_counter() - start - retrying_s
        caller.meter.answered(key, requests[0], sent_bytes, received_bytes, seconds)
        try:
            responses = list(map(method.parse, received))
        except DecodeError:
            raise self.wrong(name, "it is not a message of the marlwire.v1 contract") from None
        return responses if method.stream_out else responses[0]

    def wrong(self, method: str, what: object) -> CallFailed:
        return CallFailed(f"{self} gave a wrong answer to {method}: {what}")

    def _cross(self, name: str, direction: int, size: int) -> float:
        """Counts a message on the network, and gives the seconds for which an emulated link holds it.

        That wait is outside the deadline, and health checks have none: a slow link is not a lost service.
        """
        caller, site, size = self.caller, self.callee.site, size + FRAMING_BYTES[direction]
        if caller.links is None or name == "Check":
            caller.meter.timeline.add(site, direction, size)
            return 0
        passage = caller.links.send(
            *((caller.site, site) if direction == SENT else (site, caller.site)), size
        )
        caller.meter.timeline.add(site, direction, size, passage.start_s, passage.end_s)
        return passage.arrival_s

    async def _answer(self, key: Key, sent: list[bytes], wait: bool) -> tuple[list[bytes], float]:
        """The answer, and the seconds before the attempt that got it. Waiting for a service is no failure."""
        caller, name = self.caller, key.method
        errand = name in ERRANDS
        slow = errand or name in WORK
        deadline_s = ERRAND_DEADLINE_S if errand else caller.work_deadline_s if slow else caller.deadline_s
        waits, first, spent_s = list(RETRY_WAITS_S), time.perf_counter(), 0.0
        while True:
            attempt = self._attempt(
                name, sent, max(deadline_s - spent_s, 1) if wait and spent_s else deadline_s
            )
            try:
                return await (self._watched(attempt) if slow else attempt), spent_s
            except grpc.aio.AioRpcError as error:
                absent = error.code() == grpc.StatusCode.UNAVAILABLE
                if wait and absent and spent_s < deadline_s and not failures.turned_away(self.callee, error):
                    pause_s = POLL_INTERVAL_S
                else:
                    caller.meter.failed(key)
                    if not absent or not waits:
                        raise failures.explain(
                            str(self), self.callee, name, error, deadline_s, errand
                        ) from error
                    pause_s = waits.pop(0)
            await asyncio.sleep(pause_s)
            spent_s = time.perf_counter() - first

    async def _attempt(self, name: str, sent: list[bytes], deadline_s: float) -> list[bytes]:
        if self._lines and name in line.CARRIED:
            return [await self._lines.call(name, sent[0], deadline_s)]
        method = self._methods[name]
        if name not in self._stubs:
            self._stubs[name] = transport.stub(self._channel, method.descriptor)
        call = self._stubs[name](iter(sent) if method.stream_in else sent[0], timeout=deadline_s)
        return [data async for data in call] if method.stream_out else [await call]

    async def _watched(self, attempt: Awaitable[T]) -> T:
        """A slow call may outlast the short deadline only while its service answers health checks."""
        task = asyncio.ensure_future(attempt)
        try:
            while not (await asyncio.wait([task], timeout=WATCH_INTERVAL_S))[0]:
                await self.check_health()
            return task.result()
        finally:
            task.cancel()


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
