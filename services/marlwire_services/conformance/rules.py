"""What a rule is, how a list of them is applied, and the calls that rules for every role share."""

import statistics
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import grpc
import numpy as np
from google.protobuf.message_factory import GetMessageClass

from marlwire import transport
from marlwire.calls import Client
from marlwire.data import Array
from marlwire.errors import CallFailed, MarlwireError
from marlwire.failures import status

PURPOSE = "telemetry"
TIMED_ROWS = 256
TIMED_CALLS = 100
TIMED_SECONDS = 2.0
"""A slow service is timed on fewer calls."""
_SILENCE = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED)
S = TypeVar("S")


class Broken(MarlwireError):
    """The service answered, and not as the rule says. The message has "it" for the service."""


class Inapplicable(Exception):
    """The rule asks nothing of this service in this game."""


@dataclass(frozen=True)
class Rule(Generic[S]):
    name: str
    test: Callable[[S], Awaitable[str]]
    """Says what it found to hold, or raises."""
    fix: str
    needs: tuple[str, ...] = ()
    """Earlier rules whose failure would make this one fail too."""


@dataclass(frozen=True)
class Outcome:
    rule: str
    verdict: Literal["pass", "FAIL", "n/a", "skip"]
    finding: str
    fix: str = ""


def rule(fix: str, *needs: str) -> Callable[[Callable[[S], Awaitable[str]]], Rule[S]]:
    """Makes a test a rule of the same name."""
    return lambda test: Rule(test.__name__.replace("_", " "), test, fix, needs)


async def apply(rules: Iterable[Rule[S]], subject: S) -> AsyncIterator[Outcome]:
    blamed: dict[str, str] = {}
    for one in rules:
        if cause := next((blamed[name] for name in one.needs if name in blamed), None):
            blamed[one.name] = cause
            yield Outcome(one.name, "skip", f"not tried until {cause!r} passes")
            continue
        try:
            yield Outcome(one.name, "pass", await one.test(subject))
        except Inapplicable as reason:
            yield Outcome(one.name, "n/a", str(reason))
        except MarlwireError as error:
            blamed[one.name] = one.name
            yield Outcome(one.name, "FAIL", str(error), one.fix)


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Broken(otherwise)


def same(these: list[Array], those: list[Array]) -> bool:
    return len(these) == len(those) and all(map(np.array_equal, these, those))


async def refused(call: Awaitable[Any], what: str, code: grpc.StatusCode | None = None) -> grpc.StatusCode:
    """The status with which a wrong call is refused, which must be `code` if there is one."""
    got = None
    try:
        await call
    except MarlwireError as error:
        if (got := status(error)) in _SILENCE:
            raise Broken(f"it died or hung on {what}") from None
    if got is None:
        raise Broken(f"it accepted {what}")
    if code not in (None, got):
        raise Broken(f"it answered {what} with {got.name}")
    return got


async def refuses_all(client: Client, requests: dict[str, tuple[str, Any]]) -> str:
    """Any status will do, since only a faulty caller ever sees it. `requests` are methods and messages."""
    codes = {await refused(client.call(*call, PURPOSE), what) for what, call in requests.items()}
    others = sorted(code.name for code in codes - {grpc.StatusCode.INVALID_ARGUMENT})
    remark = f" (with {' or '.join(others)}, where INVALID_ARGUMENT is clearer)" if others else ""
    return f"{len(requests)} requests are refused{remark}, and it lives on"


async def refuses_strangers(client: Client, change: Callable[[], Awaitable[Any]]) -> str:
    caller = client.caller
    for field, what in (("run_id", "another run"), ("incarnation", "an earlier incarnation")):
        own = getattr(caller, field)
        setattr(caller, field, own - 1)
        try:
            await refused(change(), f"a call from {what}", grpc.StatusCode.FAILED_PRECONDITION)
        finally:
            setattr(caller, field, own)
    return "calls from another run or an earlier incarnation are refused"


async def repeat(client: Client, name: str, request: Any) -> Any:
    """Sends a request again with the stamp that `client.call` gave it, as a retry would."""
    method = next(s.methods_by_name[name] for s in client.services if name in s.methods_by_name)
    async with transport.channel(client.callee.address, client.caller.tls) as channel:
        send = transport.stub(channel, method)
        try:
            data = await send(request.SerializeToString(), timeout=client.caller.work_deadline_s)
        except grpc.aio.AioRpcError as error:
            cause = f"({error.code().name}): {error.details()}"
            raise CallFailed(f"{client} failed in a repeated {name} {cause}") from error
    return GetMessageClass(method.output_type).FromString(data)


async def timings(call: Callable[[int], Awaitable[float]], most: int = TIMED_ROWS) -> str:
    """`call` makes one call of that many rows, and gives its seconds."""
    findings = []
    for rows in (1, min(most, TIMED_ROWS)):
        seconds, end = [await call(rows)], time.monotonic() + TIMED_SECONDS
        while len(seconds) < TIMED_CALLS and time.monotonic() < end:
            seconds.append(await call(rows))
        median, p99 = 1000 * statistics.median(seconds), 1000 * np.quantile(seconds, 0.99)
        findings.append(f"{rows} row{'s' * (rows > 1)}: median {median:.2f} ms, p99 {p99:.2f} ms")
    return "; ".join(findings)


async def timed(call: Awaitable[Any]) -> float:
    start = time.perf_counter()
    await call
    return time.perf_counter() - start
