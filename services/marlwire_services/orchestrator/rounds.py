"""The rounds of a run, its evaluations, and the state from which it can go on."""

import io
import statistics
from pathlib import Path
from typing import Any, Protocol

from marlwire import tensors
from marlwire.seeds import derive
from marlwire.spec import GameSpec
from marlwire_services import tables
from marlwire_services.experiment.settings import IN_A_ROW
from marlwire_services.orchestrator import joint
from marlwire_services.orchestrator.books import Books
from marlwire_services.orchestrator.ledger import TOTALS
from marlwire_services.orchestrator.method import Method
from marlwire_services.orchestrator.simultaneous import Simultaneous
from marlwire_services.orchestrator.swaps import Swaps
from marlwire_services.orchestrator.team import Team
from marlwire_services.seats_file import Wish
from marlwire_services.tables import Row

TRAFFIC_INTERVAL_S = 10
FILM_FRAME_MS = 120


class Observer(Protocol):
    def started(self, game: GameSpec, services: int) -> None: ...

    def advanced(self, progress: float, evaluation: Row | None) -> None: ...

    def say(self, news: str) -> None: ...


class Rounds:
    def __init__(self, team: Team, books: Books, seats: Path, settled: list[Wish]) -> None:
        self.team, self.experiment, self.books, self.directory = team, team.experiment, books, books.directory
        if self.experiment.is_psro:
            from marlwire_services.orchestrator.psro import Psro

            self.method: Method = Psro(team, self.directory)
        else:
            self.method = Simultaneous(team, self.directory)
        self.swaps = Swaps(self.method, seats, settled)
        self.number, self.done = 0, False
        self.steps = [0, 0]
        """Of all rollouts' partners: those that were left to the real ones, and all."""
        self._errors: list[float] = []
        self._traffic_read = books.seconds

    def spent(self, by_clock: bool = True) -> float:
        """The share of the budget. Schedules leave the clock out where they can, so that a seed repeats."""
        budget = self.experiment.budget
        counted = self.books.ledger.totals() if budget.partner_queries or budget.real_steps else {}
        used = {**counted, "rounds": self.number, "seconds": self.books.seconds}
        shares = {key: used.get(key, 0) / limit for key, limit in budget.limits.items() if limit}
        if not by_clock and len(shares) > 1:
            shares.pop("seconds", None)
        return min(max(shares.values()), 1.0) if self.team.sites else 1.0

    async def advance(self) -> tuple[float, Row | None]:
        """One round. Gives the share of the budget that is spent, and the evaluation if one was due."""
        budget = self.experiment.budget
        if self.team.sites:
            progress, self.number = self.spent(by_clock=False), self.number + 1
            await self.method.round(self.number, progress)
            self._log_pairs()
        if budget.partner_queries or budget.real_steps:
            await self.books.read(self.team)
        scores = [row["score"] for row in self.directory.progress[-IN_A_ROW:]]
        reached = budget.score is not None and len(scores) == IN_A_ROW and min(scores) >= budget.score
        spent = 1.0 if reached else self.spent()
        last = spent >= 1
        row = (
            await self._evaluate(last)
            if last or self.number % self.experiment.evaluation.every == 0
            else None
        )
        self.done = last
        return spent, row

    async def take_swaps(self) -> list[Row]:
        rows = [
            {"round": self.number, "seconds": self.books.seconds} | row for row in await self.swaps.look()
        ]
        self.directory.log("swaps.csv", rows)
        return rows

    def _log_pairs(self) -> None:
        rows = []
        for site in self.team.sites.values():
            rows += [{"round": self.number} | row for row in site.stand_ins.rows]
            site.stand_ins.rows = []
        self.directory.log("pairs.csv", rows)
        self.steps[0] += sum(row["k"] - row["horizon"] for row in rows)
        self.steps[1] += sum(row["k"] for row in rows)
        self._errors = [row["error"] for row in rows]

    async def _evaluate(self, last: bool) -> Row:
        """The last one's episodes depend on the seed alone, so that methods can be compared in pairs."""
        team, seed = self.team, derive(self.experiment.seed, "evaluate", "last" if last else self.number)
        response = await joint.evaluate(team, self.method.players, seed)
        returns, own = tensors.decode(response.returns), await self.method.evaluated(last)
        seconds = self.books.seconds
        if last:
            self.directory.write(
                "returns.csv", [dict(zip(team.game.names, r, strict=True)) for r in returns.tolist()]
            )
            if self.experiment.evaluation.film:
                await self._film(seed)
        await self.books.read(team)
        totals = self.books.ledger.totals()
        row: Row = {"round": self.number, "seconds": seconds} | {name: totals[name] for name in TOTALS}
        row["score"] = float(returns.mean(dtype=float))
        row |= {f"{purpose}_queries": totals[f"{purpose}_queries"] for purpose in self.method.purposes} | own
        if self._errors:
            row |= {
                "overruled_share": self.steps[0] / self.steps[1],
                "model_error": statistics.fmean(self._errors),
            }
        figures = [site.figures for site in team.sites.values()]
        for name in sorted({name for some in figures for name in some} - row.keys()):
            row[name] = statistics.fmean(some[name] for some in figures if name in some)
        row |= {name: response.metrics[name] for name in sorted(response.metrics) if name not in row}
        self.directory.add_progress(row)
        if traffic := last or seconds - self._traffic_read > TRAFFIC_INTERVAL_S:
            self._traffic_read = seconds
        await self.books.write(team, traffic)
        return row

    async def _film(self, seed: int) -> None:
        response = await joint.evaluate(self.team, self.method.players, seed, film=True)
        if response.HasField("pictures"):
            from PIL import Image

            (first, *rest), film = map(Image.fromarray, tensors.decode(response.pictures)), io.BytesIO()
            first.save(film, "GIF", save_all=True, append_images=rest, duration=FILM_FRAME_MS, loop=0)
            tables.replace_file(self.directory.path / "episode.gif", film.getvalue())

    def state(self) -> dict[str, Any]:
        return {
            "round": self.number,
            "steps": self.steps,
            "method": self.method.state(),
            "sites": [site.state() for site in self.team.sites.values()],
            "settled": self.swaps.settled,
            "directory": self.directory.state(),
            "ledger": self.books.ledger.state(),
        }

    def load(self, state: dict[str, Any]) -> None:
        self.number, self.steps = state["round"], state["steps"]
        self.method.load(state["method"])
        for site, saved in zip(self.team.sites.values(), state["sites"], strict=True):
            site.load(**saved)
        self.swaps.settled = [Wish(*wish) for wish in state["settled"]]
        self.directory.load(**state["directory"])
        self.books.ledger.load(**state["ledger"])
