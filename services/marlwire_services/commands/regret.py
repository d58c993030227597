"""`marlwire regret`"""

from pathlib import Path
from typing import Annotated

import typer

from marlwire.errors import BadInput
from marlwire_services.commands import Agents, Changes, addresses, app, changed
from marlwire_services.commands._tls import TlsFolder


@app.command()
def regret(
    runs: Annotated[list[Path], typer.Argument(metavar="DIR...", help="PSRO runs of one game.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write the table there too.")] = None,
    episodes: Annotated[int, typer.Option(min=2, help="Per cell, to score the chosen deviations.")] = 100,
    script: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Add a script to the pool.")
    ] = None,
    exploiter: Annotated[
        int, typer.Option(min=0, metavar="STEPS", help="Add a fresh response to each run's last solution.")
    ] = 0,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    agent: Agents = None,
    changes: Changes = None,
    tls: TlsFolder = None,
) -> None:
    """SumRegret of each epoch's solution, in the combined game of the runs."""
    from marlwire_services import api, combined_game, tables, terminal

    if out and not out.parent.is_dir():
        raise BadInput(f"there is no folder {out.parent}")
    options = combined_game.Options(
        episodes, script or [], exploiter, seed, addresses(agent), changed(changes), tls
    )
    rows = api.complete(combined_game.regrets(runs, options))
    if out:
        tables.write(out, rows)
    shown = [{key: value for key, value in row.items() if "deviation" not in key} for row in rows]
    terminal.show({f"SumRegret against {rows[0]['deviations']}": shown})
