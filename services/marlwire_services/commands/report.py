"""`marlwire report`"""

from pathlib import Path
from typing import Annotated

import typer

from marlwire_services.commands import app


@app.command()
def report(
    runs: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Run directories, or sweeps' folders.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")] = Path("report.html"),
    figures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write every figure there as SVG, PNG and CSV.")
    ] = None,
    reach: Annotated[
        float | None, typer.Option(metavar="SCORE", help="Show what it costs to reach this score.")
    ] = None,
    regret: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Draw the curves that `marlwire regret` wrote.")
    ] = None,
) -> None:
    """Compare runs on one self-contained HTML page."""
    from marlwire_services.report import page

    for flag in page.write(runs, out, figures, reach, regret):
        print("Note:", flag)
    print(f"The report is {out}" + (f", and its figures are in {figures}" if figures else ""))
