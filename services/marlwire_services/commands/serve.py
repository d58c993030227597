"""`marlwire serve`"""

from pathlib import Path
from typing import Annotated

import typer

from marlwire.errors import BadInput
from marlwire_services.commands import app
from marlwire_services.commands._tls import TlsFolder, credentials


@app.command()
def serve(
    role: Annotated[str, typer.Argument(help="agent, partner-model, environment or runner.")],
    port: Annotated[int, typer.Option(help="0 takes a free one.")] = 0,
    host: Annotated[str, typer.Option(help="The IP address to listen on.")] = "127.0.0.1",
    insecure: Annotated[bool, typer.Option("--insecure", help="Allow plaintext beyond loopback.")] = False,
    load: Annotated[
        str | None,
        typer.Option(metavar="FILE.py:NAME", help="Your own agent or partner-model class, or game."),
    ] = None,
    run: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Serve this run's policy.")
    ] = None,
    seat: Annotated[str, typer.Option(help="The only seat that the agent may fill.")] = "",
    tls: TlsFolder = None,
    caller_tls: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The same, for the calls that a runner makes.")
    ] = None,
) -> None:
    """Serve one role in the foreground. It starts empty and is configured over the wire."""
    from marlwire import serving
    from marlwire_services import roles

    if (run or seat) and role != "agent":
        raise BadInput("--from and --seat are for the role agent")
    served = roles.trained(run, seat) if run else roles.servicer(role, load, seat)
    served.caller_tls = credentials(caller_tls)
    serving.serve(served, port, host, insecure=insecure, tls=credentials(tls))
