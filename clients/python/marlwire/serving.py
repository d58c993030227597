"""Serving in the foreground."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

from marlwire import health, transport
from marlwire.agent import Agent
from marlwire.agent_servicer import AgentServicer
from marlwire.server import Server, Servicer
from marlwire.tls import Tls

LOOPBACK = "127.0.0.1"
GRACE_S = 1


@dataclass
class Hosted:
    """A service of this process. Its name and role label its metrics."""

    name: str
    role: str
    servicer: Servicer
    host: str = LOOPBACK
    port: int = 0
    tls: Tls | None = None


def serve(
    agent: Agent | Servicer,
    port: int = 0,
    host: str = LOOPBACK,
    *,
    seat: str = "",
    insecure: bool = False,
    tls: Tls | None = None,
    health_port: int | None = None,
    metrics_port: int | None = None,
) -> None:
    """Prints the address, then answers until interrupted. Port 0 takes a free one.

    `seat` names the only seat that the agent may fill. A `host` beyond loopback needs `tls` or `insecure`.
    """
    servicer = AgentServicer(agent, seat) if isinstance(agent, Agent) else agent
    serve_all(
        [Hosted(seat or "agent", "agent", servicer, host, port, tls)], insecure, health_port, metrics_port
    )


def serve_all(
    services: Sequence[Hosted],
    insecure: bool = False,
    health_port: int | None = None,
    metrics_port: int | None = None,
    probe_host: str | None = None,
) -> None:
    """Health and metrics are in plaintext, on `probe_host`: by default no wider than the services."""
    wide = (s.host for s in services if not transport.listening_ip(s.host, s.port).is_loopback)
    probe_host = probe_host or next(wide, LOOPBACK)
    servers, lines = [], []
    try:
        with contextlib.ExitStack() as stack, contextlib.suppress(KeyboardInterrupt):
            for service in services:
                server = Server(service.servicer, service.host, service.port, insecure, service.tls)
                servers.append(server.grpc)
                lines.append(f"listening on {server.address}")
            if metrics_port is not None:
                from marlwire import metrics

                sources = [
                    metrics.Source(s.name, s.role, s.servicer.made, s.servicer.served) for s in services
                ]
                address = stack.enter_context(metrics.exported(sources, probe_host, metrics_port))
                lines.append(f"metrics on {address}")
            # Last, so that whoever finds it healthy finds the rest too.
            if health_port is not None:
                states = {service.name: service.servicer.health for service in services}
                probes, address = health.probe_server(states, probe_host, health_port)
                servers.append(probes)
                lines.append(f"health on {address}")
            print(*lines, sep="\n", flush=True)
            servers[0].wait_for_termination()
    finally:
        for stopped in [running.stop(GRACE_S) for running in servers]:
            stopped.wait(2 * GRACE_S)
