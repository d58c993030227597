"""`marlwire list`"""

from typing import Annotated

import typer

from marlwire_services.commands import app


@app.command("list")
def list_names(
    settings: Annotated[bool, typer.Option("--settings", help="List the settings instead.")] = False,
) -> None:
    """List the methods and games."""
    from marlwire_services import listing

    print(listing.settings() if settings else listing.methods_and_games())
