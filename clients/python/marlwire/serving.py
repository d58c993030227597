"""Serving in the foreground."""

import contextlib

from marlwire.agent import Agent
from marlwire.agent_servicer import AgentServicer
from marlwire.server import Server, Servicer
from marlwire.tls import Tls


def serve(
    agent: Agent | Servicer,
    port: int = 0,
    host: str = "127.0.0.1",
    *,
    seat: str = "",
    insecure: bool = False,
    tls: Tls | None = None,
) -> None:
    """Prints the address, then answers until interrupted. Port 0 takes a free one.

    `seat` names the only seat that the agent may fill. A `host` beyond loopback needs `tls` or `insecure`.
    """
    server = Server(
        AgentServicer(agent, seat) if isinstance(agent, Agent) else agent, host, port, insecure, tls
    )
    print(f"listening on {server.address}", flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        server.grpc.wait_for_termination()
    server.grpc.stop(grace=1).wait()
