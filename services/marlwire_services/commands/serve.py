"""`marlwire serve`"""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from marlwire.errors import BadInput
from marlwire_services.commands import app
from marlwire_services.commands._tls import TlsFolder, credentials

ROLES_HELP = "agent, partner-model, world-model, environment, runner, or sidecar for someone else's agent."


@app.command()
def serve(
    role: Annotated[str, typer.Argument(help=ROLES_HELP)] = "",
    port: Annotated[int | None, typer.Option(help="By default a free one.")] = None,
    host: Annotated[str, typer.Option(help="The IP address to listen on; by default 127.0.0.1.")] = "",
    insecure: Annotated[bool, typer.Option("--insecure", help="Allow plaintext beyond loopback.")] = False,
    load: Annotated[
        str | None,
        typer.Option(metavar="FILE.py:NAME", help="Your own agent or partner-model class, or game."),
    ] = None,
    run: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Serve this run's policy.")
    ] = None,
    seat: Annotated[str, typer.Option(help="The only seat that the agent may fill.")] = "",
    name: Annotated[str, typer.Option(help="Labels its metrics; by default the seat or the role.")] = "",
    upstream: Annotated[str, typer.Option(metavar="127.0.0.1:PORT", help="The agent behind a sidecar.")] = "",
    plan: Annotated[
        str, typer.Option(metavar="FILE.json|JSON", help="Serve several services, in place of a role.")
    ] = "",
    tls: TlsFolder = None,
    caller_tls: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The same, for the calls that a runner makes.")
    ] = None,
    health_port: Annotated[
        int | None, typer.Option(help="Also answer health checks here, in plaintext.")
    ] = None,
    metrics_port: Annotated[int | None, typer.Option(help="Serve Prometheus metrics here.")] = None,
    probe_host: Annotated[
        str | None, typer.Option(help="The IP address of those two ports; by default that of the service.")
    ] = None,
) -> None:
    """Serve a role in the foreground. It starts empty and is configured over the wire."""
    from marlwire import serving
    from marlwire.server import Servicer
    from marlwire_services import roles
    from marlwire_services.launcher.plan import Planned
    from marlwire_services.launcher.plan import load as load_plan
    from marlwire_services.sidecar import Sidecar

    if plan and (role or host or load or run or seat or name or port is not None):
        raise BadInput("with --plan, each service's role, name, host, port, seat and own code go in the plan")
    if not (plan or role):
        raise BadInput(f"give --plan, or a role: {ROLES_HELP.rstrip('.')}")
    if (run or seat) and role != "agent":
        raise BadInput("--from and --seat are for the role agent")
    if bool(upstream) != (role == "sidecar") or (upstream and load):
        raise BadInput("the role sidecar, and no other, takes --upstream 127.0.0.1:PORT; it takes no --load")
    own, callers = credentials(tls), credentials(caller_tls)
    if plan:
        services = load_plan(plan)
    else:
        name, host = name or seat or role, host or serving.LOOPBACK
        services = [
            Planned(name=name, role=role, own_code=load, seat=seat, port=port or 0, host=host, tls=bool(own))
        ]
    if not own and any(service.tls for service in services):
        raise BadInput("the plan asks for TLS; give --tls DIR")

    def hosted(service: Planned) -> serving.Hosted:
        servicer: Servicer
        if upstream:
            servicer = Sidecar(upstream)
        elif run:
            servicer = roles.trained(run, seat)
        else:
            servicer = roles.servicer(service.role, service.own_code, service.seat)
        servicer.caller_tls = callers
        return serving.Hosted(
            service.name, service.role, servicer, service.host, service.port, own if service.tls else None
        )

    try:
        serving.serve_all(list(map(hosted, services)), insecure, health_port, metrics_port, probe_host)
    except SystemExit as signalled:
        if not isinstance(signalled.code, int):
            raise
        # An ordinary exit would wait for every handler that is still computing.
        sys.stdout.flush()
        os._exit(signalled.code)
