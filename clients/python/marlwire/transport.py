"""The one place where channels and servers are made."""

import ipaddress
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor

from marlwire.errors import BadInput
from marlwire.tls import Tls

MAX_MESSAGE_BYTES = 2**30
CHUNK_BYTES = 2**20
SERVER_THREADS = 4
Ip = ipaddress.IPv4Address | ipaddress.IPv6Address

_LIMITS = [
    ("grpc.max_send_message_length", MAX_MESSAGE_BYTES),
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
]
_CHANNEL = [
    ("grpc.enable_http_proxy", 0),
    # Retries are made, and counted, by the caller.
    ("grpc.enable_retries", 0),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
]


def check_address(address: str) -> str:
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or not 0 < int(port) < 2**16:
        raise BadInput(f"{address!r} is not an address of the form HOST:PORT")
    return address


def channel(address: str, tls: Tls | None = None) -> grpc.aio.Channel:
    if tls is None:
        return grpc.aio.insecure_channel(check_address(address), [*_LIMITS, *_CHANNEL])
    credentials = grpc.ssl_channel_credentials(tls.authority, tls.key, tls.certificate)
    return grpc.aio.secure_channel(check_address(address), credentials, [*_LIMITS, *_CHANNEL])


def blocking_channel(address: str) -> grpc.Channel:
    return grpc.insecure_channel(check_address(address), [*_LIMITS, *_CHANNEL])


def kind(method: MethodDescriptor) -> str:
    """As gRPC names it, such as `unary_stream`."""
    return "_".join("stream" if s else "unary" for s in (method.client_streaming, method.server_streaming))


def stub(on: grpc.Channel | grpc.aio.Channel, method: MethodDescriptor) -> Any:
    """It takes and gives bytes."""
    return getattr(on, kind(method))(f"/{method.containing_service.full_name}/{method.name}")


def listening_ip(host: str, port: int) -> Ip:
    if not 0 <= port < 2**16:
        raise BadInput(f"a port is between 0 and 65535, not {port}")
    try:
        return ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise BadInput(f"{host!r} is not an IP address to listen on") from None


def address(ip: Ip, port: int) -> str:
    return f"[{ip}]:{port}" if ip.version == 6 else f"{ip}:{port}"


def busy(ip: Ip, port: int) -> BadInput:
    return BadInput(f"cannot listen on {address(ip, port)}: the port is busy or not allowed")


def server(
    host: str, port: int, insecure: bool = False, tls: Tls | None = None, threads: int = SERVER_THREADS
) -> tuple[grpc.Server, str]:
    """A bound server that is not started yet, and its address. Port 0 takes a free one."""
    ip = listening_ip(host, port)
    if not ip.is_loopback and not (insecure or tls):
        raise BadInput(f"anyone who reaches {host} could call this service; give --tls DIR, or --insecure")
    made = grpc.server(ThreadPoolExecutor(threads), options=[*_LIMITS, ("grpc.so_reuseport", 0)])
    try:
        if tls is None:
            return made, address(ip, made.add_insecure_port(address(ip, port)))
        credentials = grpc.ssl_server_credentials(
            [(tls.key, tls.certificate)], tls.authority, require_client_auth=True
        )
        return made, address(ip, made.add_secure_port(address(ip, port), credentials))
    except RuntimeError:
        raise busy(ip, port) from None


def chunks(data: bytes) -> list[bytes]:
    return [data[start : start + CHUNK_BYTES] for start in range(0, len(data) or 1, CHUNK_BYTES)]
