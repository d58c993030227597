"""`marlwire swap`"""

from pathlib import Path
from typing import Annotated

import typer

from marlwire_services.commands import addresses, app


@app.command()
def swap(
    run: Annotated[Path, typer.Argument(metavar="DIR", help="A live run.")],
    agent: Annotated[str, typer.Argument(metavar="NAME=HOST:PORT", help="The seat, and its new agent.")],
    wait: Annotated[bool, typer.Option(help="Stay until the run has taken or refused it.")] = True,
) -> None:
    """Replace a seat in a live run after its round; in PSRO, add a member."""
    from marlwire_services import swapping

    ((seat, address),) = addresses([agent]).items()
    print(swapping.request(run, seat, address, wait))
