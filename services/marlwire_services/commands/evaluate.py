"""`marlwire evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from marlwire_services.commands import Agents, Changes, addresses, app, changed


@app.command()
def evaluate(
    runs: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Run directories.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write the table there too.")] = None,
    agent: Agents = None,
    changes: Changes = None,
) -> None:
    """Score trained policies, with any seats replaced."""
    from marlwire_services import api, tables, terminal

    agents, settings = addresses(agent), changed(changes)
    rows = [{"run": str(run)} | api.evaluate(run, agents, settings) for run in runs]
    terminal.show({"Evaluation": rows})
    if out:
        tables.write(out, rows)
