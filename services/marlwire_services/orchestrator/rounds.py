"""The rounds of a run, its evaluations, and its records."""

import asyncio
import math
import statistics
import time
from collections.abc import Iterable
from typing import Protocol

from marlwire import meter, tensors
from marlwire.calls import together
from marlwire.seeds import derive
from marlwire.spec import GameSpec
from marlwire.v1 import agent_pb2
from marlwire.v1 import runner_pb2 as pb
from marlwire_services import run_directory, tables
from marlwire_services.orchestrator.ledger import TOTALS, Ledger
from marlwire_services.orchestrator.site import branches, start_of
from marlwire_services.orchestrator.team import Team
from marlwire_services.run_directory import RunDirectory
from marlwire_services.runner.client import RunnerClient
from marlwire_services.tables import Row

LAST_READING_S = 1.0


class Observer(Protocol):
    def started(self, game: GameSpec, services: int) -> None: ...

    def advanced(self, progress: float, evaluation: Row | None) -> None: ...


class Rounds:
    def __init__(self, team: Team, directory: RunDirectory, started: float) -> None:
        self.team, self.experiment, self.directory, self.started = team, team.experiment, directory, started
        self.ledger = Ledger(team.endpoints)
        self.number = 0
        self.versions = dict.fromkeys(team.agents, 0)
        self.pairs: list[Row] = []

    @property
    def players(self) -> list[pb.Player]:
        team = self.team
        return [
            pb.Player(
                agent=team.agents[i].callee, version=version, memory_size=team.descriptions[i].memory_size
            )
            for i, version in sorted(self.versions.items())
        ]

    def spent(self, by_clock: bool = True) -> float:
        """The share of the budget. Schedules leave the clock out where they can, so that a seed repeats."""
        used = {**self.ledger.totals(), "rounds": self.number, "seconds": time.monotonic() - self.started}
        shares = {
            key: used.get(key, 0) / limit for key, limit in vars(self.experiment.budget).items() if limit
        }
        if not by_clock and len(shares) > 1:
            shares.pop("seconds", None)
        return min(max(shares.values()), 1.0) if self.team.sites else 1.0

    async def run(self, observer: Observer | None) -> None:
        budget, done = self.experiment.budget, False
        while not done:
            if self.team.sites:
                await self._round()
            if budget.partner_queries or budget.real_steps:
                await self._read_meters(self._runners())
            spent = self.spent()
            done = spent >= 1
            due = done or self.number % self.experiment.evaluation.every == 0
            row = await self._evaluate(done) if due else None
            if observer:
                observer.advanced(spent, row)

    async def _round(self) -> None:
        team, play, players, progress = (
            self.team,
            self.experiment.play,
            self.players,
            self.spent(by_clock=False),
        )
        self.number += 1
        if play.episodes:
            order = pb.PlayRequest(
                players=players,
                purpose="play",
                episodes=play.episodes,
                steps=play.steps,
                start=start_of(play.start),
                seed=derive(self.experiment.seed, "play", self.number),
                recipients={site.ego: site.runner.callee for site in team.sites},
                keep_states=branches(self.experiment, team.game),
            )
            await team.hub.call("Play", order, "control")
        rows = await together(site.round(self.number, players, progress) for site in team.sites)
        # The barrier: only now does anyone ask for what was learned in this round.
        for site in team.sites:
            self.versions[site.ego] += 1
        self.pairs = [row for site in rows for row in site]
        tables.append(self.directory.path / "pairs.csv", self.pairs)

    async def _evaluate(self, last: bool) -> Row:
        """The last one's episodes depend on the seed alone, so that methods can be compared in pairs."""
        evaluation = self.experiment.evaluation
        order = pb.PlayRequest(
            players=self.players,
            purpose="evaluate",
            episodes=evaluation.episodes,
            steps=evaluation.max_steps,
            start=pb.START_RESET,
            seed=derive(self.experiment.seed, "evaluate", "last" if last else self.number),
            greedy=evaluation.greedy,
        )
        response = await self.team.hub.call("Play", order, "evaluate")
        returns = tensors.decode(response.returns)
        await together(self._save_policy(site.ego) for site in self.team.sites)
        await self._read_meters(self._runners(), latency=True)
        totals = self.ledger.totals()
        row: Row = {"round": self.number, "seconds": round(time.monotonic() - self.started, 3)}
        row |= {name: totals[name] for name in TOTALS}
        row |= {"score": float(returns.mean(dtype=float)), "target_queries": totals["target_queries"]}
        if self.pairs:
            played = totals["rollout_queries"] + totals["rollout_model_rows"]
            row["overruled_share"] = totals["rollout_queries"] / played if played else math.nan
            row["model_error"] = statistics.fmean(pair["error"] for pair in self.pairs)
        figures = [site.figures for site in self.team.sites]
        for name in sorted({name for some in figures for name in some} - row.keys()):
            row[name] = statistics.fmean(some[name] for some in figures if name in some)
        row |= {name: response.metrics[name] for name in sorted(response.metrics) if name not in row}
        self.directory.add_progress(row)
        self._write_ledger()
        if last:
            names = self.team.game.names
            self.directory.write("returns.csv", [dict(zip(names, r, strict=True)) for r in returns.tolist()])
        return row

    async def _save_policy(self, index: int) -> None:
        agent = self.team.agents[index]
        if agent_pb2.ABILITY_SAVE in self.team.descriptions[index].abilities:
            path = run_directory.policy_file(
                self.directory.path, agent.seat.name, ours=not agent.callee.outside
            )
            tables.replace_file(path, await agent.save(self.versions[index]))

    def _runners(self) -> list[RunnerClient]:
        return [self.team.hub, *(site.runner for site in self.team.sites)]

    async def _read_meters(self, runners: Iterable[RunnerClient], latency: bool = False) -> None:
        for made, _ in await together(runner.read_meter(latency) for runner in runners):
            self.ledger.accounts |= made
        self.ledger.accounts |= meter.decode(self.team.caller.meter.encode(latency))

    def _write_ledger(self) -> None:
        self.directory.write("ledger.csv", self.ledger.rows())
        totals = self.ledger.totals(all_in=True)
        self.directory.note(all_in={name: totals[name] for name in TOTALS})

    async def close_ledger(self) -> None:
        """For a run that ends early: what the runners that still answer have counted."""
        readings = (
            asyncio.wait_for(self._read_meters([r], latency=True), LAST_READING_S) for r in self._runners()
        )
        await asyncio.gather(*readings, return_exceptions=True)
        await self._read_meters([], latency=True)
        self._write_ledger()
