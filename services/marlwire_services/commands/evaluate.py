"""`marlwire evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from marlwire_services.commands import Agents, Changes, addresses, app, changed
from marlwire_services.commands._tls import TlsFolder


@app.command()
def evaluate(
    runs: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Run directories.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write the scores there too.")] = None,
    cross_play: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Likewise the cross-play.")
    ] = None,
    agent: Agents = None,
    changes: Changes = None,
    tls: TlsFolder = None,
) -> None:
    """Score trained policies, with any seats replaced. Several runs also play beside each other."""
    from marlwire_services import api, evaluation, tables, terminal

    scores, crossed = api.complete(evaluation.evaluate(runs, addresses(agent), changed(changes), tls))
    numbers = {row["run"]: number for number, row in enumerate(scores, 1)}
    square: dict[str, tables.Row] = {}
    for row in crossed:
        label = {"run": f"{numbers[row['run']]}: {row['run']}"}
        square.setdefault(row["run"], label)[f"beside {numbers[row['beside']]}"] = row["score"]
    terminal.show({"Evaluation": scores})
    if square:
        title = "Cross-play: the return of a run's policy in one seat, with another's in the rest"
        terminal.show({title: list(square.values())})
    for path, rows in ((out, scores), (cross_play, crossed)):
        if path:
            tables.write(path, rows, ["run"])
