"""The one place where channels and servers are made."""

import ipaddress
from concurrent.futures import ThreadPoolExecutor

import grpc

from marlwire.errors import BadInput
from marlwire.tls import Tls

MAX_MESSAGE_BYTES = 2**30
CHUNK_BYTES = 2**20
SERVER_THREADS = 4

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


def server(host: str, port: int, insecure: bool = False, tls: Tls | None = None) -> tuple[grpc.Server, str]:
    """A bound server that is not started yet, and its address. Port 0 takes a free one."""
    try:
        ip = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        raise BadInput(f"{host!r} is not an IP address to listen on") from None
    if not ip.is_loopback and not (insecure or tls):
        raise BadInput(f"anyone who reaches {host} could call this service; give --tls DIR, or --insecure")
    if not 0 <= port < 2**16:
        raise BadInput(f"a port is between 0 and 65535, not {port}")
    host = f"[{ip}]" if ip.version == 6 else str(ip)
    made = grpc.server(ThreadPoolExecutor(SERVER_THREADS), options=[*_LIMITS, ("grpc.so_reuseport", 0)])
    try:
        if tls is None:
            return made, f"{host}:{made.add_insecure_port(f'{host}:{port}')}"
        credentials = grpc.ssl_server_credentials([(tls.key, tls.certificate)], tls.authority, True)
        return made, f"{host}:{made.add_secure_port(f'{host}:{port}', credentials)}"
    except RuntimeError:
        raise BadInput(f"cannot listen on {host}:{port}: the port is busy or not allowed") from None


def chunks(data: bytes) -> list[bytes]:
    return [data[start : start + CHUNK_BYTES] for start in range(0, len(data) or 1, CHUNK_BYTES)]
