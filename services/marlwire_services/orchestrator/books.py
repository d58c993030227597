"""What a run has cost, kept across rollbacks: the ledger, the traffic by second, and the clock."""

import asyncio
import time

from marlwire import meter
from marlwire.calls import together
from marlwire_services import tables
from marlwire_services.orchestrator.ledger import TOTALS, Ledger
from marlwire_services.orchestrator.team import Team
from marlwire_services.run_directory import RunDirectory
from marlwire_services.runner.client import RunnerClient
from marlwire_services.traffic import Traffic

LAST_READING_S = 1.0


class Books:
    """They go on from what the directory holds."""

    def __init__(self, directory: RunDirectory, started: float) -> None:
        self.directory, self.ledger = directory, Ledger()
        self._started: float = started - (before := directory.summary.get("elapsed_seconds", 0))
        self.ledger.take_over(tables.read(directory.path / "ledger.csv"))
        self.traffic = Traffic(tables.read(directory.path / "traffic.csv"), before)

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._started, 3)

    async def read(self, team: Team, runners: list[RunnerClient] | None = None) -> None:
        for made, _ in await together(
            r.read_meter(True) for r in (team.runners if runners is None else runners)
        ):
            self.ledger.readings |= made
        self.ledger.readings |= meter.decode(team.caller.meter.encode(True))
        self.ledger.places |= {name: (e.role, e.site) for name, e in team.endpoints.items()}

    async def write(self, team: Team, traffic: bool) -> None:
        """The ledger as it was last read."""
        if traffic:
            await self.traffic.read(team.caller, team.runners)
            self.directory.write("traffic.csv", self.traffic.rows())
            await self.read(team, [])
        self.directory.write("ledger.csv", self.ledger.rows())
        totals = self.ledger.totals(all_in=True)
        self.directory.note(all_in={name: totals[name] for name in TOTALS}, elapsed_seconds=self.seconds)

    async def close(self, team: Team) -> None:
        """For a run that is cut short: what the runners that still answer have counted."""

        async def last(runner: RunnerClient) -> None:
            await self.read(team, [runner])
            await self.traffic.read(team.caller, [runner])

        await asyncio.gather(
            *(asyncio.wait_for(last(r), LAST_READING_S) for r in team.runners), return_exceptions=True
        )
        await self.read(team, [])
        self.directory.write("traffic.csv", self.traffic.rows())
        await self.write(team, traffic=False)
