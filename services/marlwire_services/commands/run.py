"""`marlwire run`"""

from pathlib import Path
from typing import Annotated

import typer

from marlwire_services.commands import Agents, Changes, Links, Out, Services, addresses, app, changed
from marlwire_services.commands._tls import TlsFolder
from marlwire_services.launcher import spawning


@app.command()
def run(
    method: Annotated[
        str, typer.Argument(metavar="METHOD|FILE.yaml", help="A preset, or an experiment file.")
    ],
    env: Annotated[
        str | None, typer.Option(help="A built-in game, a PettingZoo module, or FILE.py:factory.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="One seed gives one result.")] = None,
    rounds: Annotated[int | None, typer.Option(help="Cycles of play and learning.")] = None,
    out: Out = None,
    agent: Agents = None,
    service: Services = None,
    link: Links = None,
    changes: Changes = None,
    tls: TlsFolder = None,
) -> None:
    """Start the services, train, and print what it cost."""
    spawning.head_start()
    from marlwire_services import api, terminal
    from marlwire_services.bars import Bars

    agents, settings = addresses(agent), changed(changes, link)
    with Bars() as bars:
        bar = bars.add(Path(method).name)
        result = api.run(
            method,
            env=env,
            seed=seed,
            rounds=rounds,
            out=out,
            agents=agents,
            services=addresses(service),
            tls=tls,
            settings=settings,
            observer=bar,
        )
    terminal.closing_table(result)
