"""`marlwire values`"""

from pathlib import Path
from typing import Annotated

import typer

from marlwire_services.commands import Agents, Changes, Links, Services, addresses, app, changed


@app.command()
def values(
    method: Annotated[str, typer.Argument(metavar="METHOD|FILE.yaml", help="What the cluster is to run.")],
    env: Annotated[str | None, typer.Option(help="The game, which is opened here for its seats.")] = None,
    seed: Annotated[int | None, typer.Option(help="As for run.")] = None,
    rounds: Annotated[int | None, typer.Option(help="As for run.")] = None,
    agent: Agents = None,
    agent_image: Annotated[
        list[str] | None, typer.Option(metavar="NAME=IMAGE", help="Put someone else's image in a seat.")
    ] = None,
    service: Services = None,
    link: Links = None,
    changes: Changes = None,
    file: Annotated[
        list[Path] | None, typer.Option(help="Also put this file or folder in the pods, under /files.")
    ] = None,
    claim: Annotated[
        list[str] | None,
        typer.Option(metavar="CLAIM=FOLDER", help="A volume claim that holds a copy of this local folder."),
    ] = None,
) -> None:
    """Print the Helm chart's values for an experiment."""
    from marlwire_services import api
    from marlwire_services.cluster import values
    from marlwire_services.cluster.files import Luggage
    from marlwire_services.experiment import loading
    from marlwire_services.orchestrator.roster import Roster

    experiment = api.experiment_of(method, env, seed, rounds, changed(changes, link))
    luggage = Luggage(loading.assignments(claim or [], "CLAIM=FOLDER"))
    for path in file or []:
        luggage.add(path)
    images = loading.assignments(agent_image or [], "NAME=IMAGE")
    roster = Roster(addresses(agent), addresses(service))
    print(values.text(values.build(experiment, roster, images, luggage)), end="")
