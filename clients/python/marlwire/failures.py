"""What a failed call means to its caller: a lost service, bad input, or a fault that would recur."""

import re

import grpc

from marlwire.errors import BadInput, CallFailed, Lost
from marlwire.stamps import CLAIMS
from marlwire.v1.meter_pb2 import Endpoint

LOST_TRAILER = ("marlwire-lost", "1")
"""Marks an ABORTED whose cause is that the service has itself lost a callee."""
_NOT_SET_UP = re.compile("not set up for this run|is not configured|needs Configure")
_BAD_CERTIFICATE = re.compile("SSL routines|Peer name|Hostname Verification")
_HUNG_UP = re.compile("failed to connect.*(Socket closed|reset by peer|Broken pipe)")


def turned_away(callee: Endpoint, error: grpc.aio.AioRpcError) -> bool:
    """Whether waiting is in vain. A server that dislikes a certificate hangs up after the handshake."""
    details = error.details() or ""
    after_handshake = callee.tls and "andshake" not in details
    return bool(_BAD_CERTIFICATE.search(details) or (after_handshake and _HUNG_UP.search(details)))


def status(error: Exception) -> grpc.StatusCode | None:
    """None if the call was answered, but wrongly."""
    return error.__cause__.code() if isinstance(error.__cause__, grpc.aio.AioRpcError) else None


def unimplemented(error: CallFailed) -> bool:
    """Whether the callee simply lacks that method."""
    return status(error) == grpc.StatusCode.UNIMPLEMENTED


def explain(
    who: str, callee: Endpoint, method: str, error: grpc.aio.AioRpcError, deadline_s: float, errand: bool
) -> Exception:
    """An `errand` consists of other calls, so its ABORTED already names the one at fault."""
    code, details = error.code(), " ".join((error.details() or "").split())
    lost = code in (grpc.StatusCode.NOT_FOUND, grpc.StatusCode.CANCELLED)
    match code:
        case grpc.StatusCode.DEADLINE_EXCEEDED:
            call = "a health check" if method == "Check" else method
            return Lost(f"{who} did not answer {call} within {deadline_s:g} s")
        case grpc.StatusCode.UNAVAILABLE if _BAD_CERTIFICATE.search(details):
            return CallFailed(
                f"the TLS handshake with {who} failed, and certificates may be the cause: it must serve "
                "TLS, with a current certificate for that host from the authority in the caller's ca.crt"
            )
        case grpc.StatusCode.UNAVAILABLE if _HUNG_UP.search(details):
            wish = "one from another authority" if callee.tls else "TLS"
            return Lost(
                f"{who} is unreachable for {method}: it hangs up at once, and certificates may be the "
                f"cause, as it may want {wish}"
            )
        case grpc.StatusCode.UNAVAILABLE if method == "Check":
            return Lost(f"{who} did not answer a health check: it is unreachable, or the link is down")
        case grpc.StatusCode.UNAVAILABLE:
            return Lost(f"{who} is unreachable for {method}: it has died, or the link is down")
        case grpc.StatusCode.RESOURCE_EXHAUSTED:
            details += "; lower wire.batch, or the episodes of play, rollout or evaluation"
        case grpc.StatusCode.FAILED_PRECONDITION:
            lost = bool(_NOT_SET_UP.search(details))
        case grpc.StatusCode.ABORTED:
            lost = LOST_TRAILER in tuple(error.trailing_metadata() or ())
            if errand:
                return (Lost if lost else CallFailed)(details)
        case grpc.StatusCode.INVALID_ARGUMENT if method in CLAIMS:
            return BadInput(details if method == "Open" else f"{callee.name} refuses its seat: {details}")
    return (Lost if lost else CallFailed)(f"{who} failed in {method} ({code.name}): {details}")
