"""`marlwire resume`"""

from pathlib import Path
from typing import Annotated

import typer

from marlwire_services.commands import Agents, Services, addresses, app
from marlwire_services.commands._tls import TlsFolder
from marlwire_services.launcher import spawning


@app.command()
def resume(
    run: Annotated[Path, typer.Argument(metavar="DIR", help="A run that was stopped, or that failed.")],
    agent: Agents = None,
    service: Services = None,
    tls: TlsFolder = None,
) -> None:
    """Go on from a run's checkpoint. --agent and --service give the addresses of any that have moved."""
    spawning.head_start()
    from marlwire_services import api, terminal
    from marlwire_services.bars import Bars

    with Bars() as bars:
        bar = bars.add(run.name)
        result = api.resume(run, agents=addresses(agent), services=addresses(service), tls=tls, observer=bar)
    terminal.closing_table(result)
