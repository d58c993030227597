"""`marlwire sweep`"""

from pathlib import Path
from typing import Annotated

import typer

from marlwire_services.commands import Agents, Changes, Links, addresses, app, changed


@app.command()
def sweep(
    file: Annotated[Path, typer.Argument(metavar="FILE.yaml", help="Methods, seeds and values to vary.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default runs/FILE.")] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Runs at once; by default one per two cores.")
    ] = None,
    agent: Agents = None,
    link: Links = None,
    changes: Changes = None,
) -> None:
    """Run every combination that is not done yet, and tabulate them."""
    from marlwire_services import api, terminal
    from marlwire_services.bars import Bars
    from marlwire_services.sweep import execution, plan, regret, results

    study, folder = plan.load(file, changed(changes, link)), out or Path("runs", file.stem)
    with Bars() as bars:
        api.complete(execution.run_all(study, folder, addresses(agent), jobs, bars.add))
    terminal.show(results.write(study, folder))
    if study.file.regret:
        api.complete(regret.measure(study, folder, addresses(agent)))
        terminal.show(regret.write(study, folder))
    print(f"\nThe runs and tables are in {folder}")
