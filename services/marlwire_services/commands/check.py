"""`marlwire check`"""

from typing import Annotated

import typer

from marlwire.errors import MarlwireError
from marlwire_services.commands import Changes, app, changed
from marlwire_services.commands._tls import TlsFolder, credentials


@app.command()
def check(
    address: Annotated[str, typer.Argument(metavar="HOST:PORT", help="A service that no run is using.")],
    env: Annotated[str, typer.Option(help="The game that it is meant for, named as in `run`.")],
    seat: Annotated[str | None, typer.Option(help="The seat to try it in; by default the first.")] = None,
    role: Annotated[str, typer.Option(help="agent, partner-model, environment or world-model.")] = "agent",
    changes: Changes = None,
    tls: TlsFolder = None,
) -> None:
    """Test a service against the contract, and print a pass or a fix for each rule."""
    from marlwire_services.api import complete
    from marlwire_services.conformance import suite

    async def show() -> list[str]:
        failed = []
        async for outcome in suite.check(address, env, role, seat, changed(changes), credentials(tls)):
            # Part of a finding is the service's own text, which must not steer the terminal.
            finding = "".join(c if c.isprintable() else " " for c in outcome.finding)
            print(f"{outcome.verdict:<4}  {outcome.rule:<21}  {finding}", flush=True)
            if outcome.verdict == "FAIL":
                print(f"{'':<29}fix: {outcome.fix}", flush=True)
                failed.append(outcome.rule)
        return failed

    if failed := complete(show()):
        raise MarlwireError(f"the {role} at {address} fails on {', '.join(failed)}")
