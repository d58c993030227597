"""Taking in the agents that the run's owner asks for, between rounds."""

import asyncio
from pathlib import Path

import numpy as np

from marlwire.agent_client import AgentClient
from marlwire.errors import BadInput, CallFailed, Lost
from marlwire_services import seats_file
from marlwire_services.conformance.agent import vet
from marlwire_services.orchestrator import fitness
from marlwire_services.orchestrator.method import Method
from marlwire_services.orchestrator.roster import bare
from marlwire_services.seats_file import Wish
from marlwire_services.tables import Row

FIRST_WAIT_S = 1.0
KNOCK_INTERVAL_S = 2.0
TRIAL_ROWS = 32


class Swaps:
    """A newcomer that is not there yet holds nothing up: it is looked for in the background."""

    def __init__(self, method: Method, path: Path, settled: list[Wish]) -> None:
        self.method, self.team, self.path, self.settled = method, method.team, path, settled
        self._knocks: dict[Wish, asyncio.Task[str]] = {}

    def close(self) -> None:
        for knock in self._knocks.values():
            knock.cancel()

    async def look(self) -> list[Row]:
        """Part of a row of `swaps.csv` for each wish that is settled now."""
        try:
            wishes = [wish for wish in seats_file.read(self.path) if wish not in self.settled]
        except BadInput as error:
            wishes = []
            if (broken := Wish("", "", str(error))) not in self.settled:
                self.settled.append(broken)
                return [_row(broken, reason=str(error))]
        for wish in self._knocks.keys() - wishes:
            self._knocks.pop(wish).cancel()
        rows = []
        for wish in wishes:
            if wish not in self._knocks:
                self._knocks[wish] = asyncio.create_task(self._knock(wish))
                await asyncio.wait([self._knocks[wish]], timeout=FIRST_WAIT_S)
            if self._knocks[wish].done():
                fault = self._knocks[wish].result()
                rows.append(_row(wish, reason=fault) if fault else await self._try(wish))
                self.settled.append(wish)
        return rows

    async def _knock(self, wish: Wish) -> str:
        """Returns once it is healthy, or with why it will not be. Someone who waits is told after one try."""
        try:
            endpoint = self.team.outsider("newcomer", "agent", "newcomer", wish.address)
            client = AgentClient(self.team.caller, endpoint, self.team.game.seats[0])
        except BadInput as error:
            return str(error)
        try:
            while True:
                try:
                    await client.check_health()
                except CallFailed as error:
                    if wish.request or not isinstance(error, Lost):
                        return str(error)
                else:
                    return ""
                await asyncio.sleep(KNOCK_INTERVAL_S)
        finally:
            await client.close()

    async def _try(self, wish: Wish) -> Row:
        team, number = self.team, len(self.team.roster.arrivals)
        first = await team.world.reset(
            "swap",
            np.arange(min(TRIAL_ROWS, team.experiment.evaluation.episodes), dtype=np.uint64),
            "telemetry",
        )
        await team.world.close_batch("swap", "telemetry")
        try:
            fitness.check_seats([wish.seat], team.game)
            index, endpoint = team.game.names.index(wish.seat), team.newcomer(number, wish.seat, wish.address)
            # Configuring it would wipe whatever it is doing in this run already.
            if bare(wish.address) in team.addresses_in_use:
                raise BadInput(f"{wish.address} is in use in this run already")
            team.endpoints.pop(endpoint.name, None)
            agent = await team.seat(index, endpoint)
            await vet(agent.client, agent.description, first.views[index])
            fitness.check_memory(team.experiment, agent)
        except (BadInput, CallFailed) as error:
            return _row(wish, reason=str(error))
        team.roster.arrivals.append([wish.seat, wish.address])
        team.arrivals[number] = agent
        self.method.welcome(index, number)
        return _row(wish, agent.description.name, agent.description.version)


def _row(wish: Wish, name: str = "", version: str = "", reason: str = "") -> Row:
    outcome = "refused" if reason else "swapped"
    return {
        "seat": wish.seat,
        "address": wish.address,
        "name": name,
        "version": version,
        "outcome": outcome,
        "reason": reason,
    }
