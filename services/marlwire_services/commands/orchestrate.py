"""`marlwire orchestrate`"""

from pathlib import Path
from typing import Annotated

import typer

from marlwire_services.commands import Services, addresses, app
from marlwire_services.commands._tls import TlsFolder


@app.command()
def orchestrate(
    file: Annotated[Path, typer.Argument(metavar="FILE.yaml", help="The experiment.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run directory.")],
    book: Annotated[Path, typer.Option(metavar="FILE.yaml", help="Lines of SERVICE: HOST:PORT.")],
    seats: Annotated[
        Path | None, typer.Option(metavar="FILE.yaml", help="Lines of SEAT: HOST:PORT, read each round.")
    ] = None,
    service: Services = None,
    tls: TlsFolder = None,
    wait_s: Annotated[float, typer.Option(help="How long to wait for another orchestrator to leave.")] = 0,
    metrics_host: Annotated[str, typer.Option(help="The IP address of its metrics.")] = "127.0.0.1",
    metrics_port: Annotated[int, typer.Option(help="Their port; by default a free one.")] = 0,
) -> None:
    """Run or resume an experiment on services that are running already. The chart's Job does this."""
    from marlwire_services import terminal
    from marlwire_services.bars import Bars
    from marlwire_services.cluster import job
    from marlwire_services.conduct import Venue
    from marlwire_services.experiment import loading

    experiment = loading.load(file)
    venue = Venue(tls, job.AddressBook(book, bool(tls)), seats, metrics_at=(metrics_host, metrics_port))
    job.wait_for_turn(out, wait_s)
    with Bars() as bars:
        result = job.carry_on(experiment, out, addresses(service), venue, bars.add(experiment.method))
    if result:
        terminal.closing_table(result)
    else:
        print(f"The run in {out} has finished already")
