"""PSRO (Lanctot et al., 2017) and Dyna-PSRO: respond to the solution, extend the empirical game, solve it."""

import asyncio
import itertools
import statistics
from typing import Any, NamedTuple

import numpy as np

from marlwire import spaces, tensors
from marlwire.agent import Query
from marlwire.calls import together
from marlwire.data import Array
from marlwire.seeds import derive
from marlwire.v1 import runner_pb2 as pb
from marlwire_services import run_directory, tables, topology
from marlwire_services.games import regret, solvers
from marlwire_services.games.empirical import EmpiricalGame
from marlwire_services.orchestrator import joint
from marlwire_services.orchestrator.method import Method
from marlwire_services.orchestrator.response import Response
from marlwire_services.orchestrator.seated import Seated
from marlwire_services.orchestrator.site import Site
from marlwire_services.orchestrator.team import Team
from marlwire_services.run_directory import RunDirectory
from marlwire_services.tables import Row


class Member(NamedTuple):
    """A version of the seat's first agent, or with `arrival` of one that was swapped in."""

    version: int
    arrival: int | None = None


class Psro(Method):
    purposes = ("target", "rollout", "plan", "probe", "payoff")

    def __init__(self, team: Team, directory: RunDirectory) -> None:
        super().__init__(team, directory)
        self.seats = range(len(team.game.seats))
        self.shared = topology.shares_population(self.experiment, team.game.symmetric, team.roster.outside)
        self.populations = [[Member(0)] for _ in self.seats]
        self.empirical = EmpiricalGame(len(self.seats), self.shared)
        self.mixtures: list[Array] = [np.ones(1) for _ in self.seats]
        self.figures: Row = {}

    @property
    def agents(self) -> dict[int, Seated]:
        return self.team.first

    def _agent(self, seat: int, member: Member) -> Seated:
        if member.arrival is not None:
            return self.team.arrivals[member.arrival]
        return self.team.initial[seat] if self._scripted(seat, member) else self.team.first[seat]

    def _scripted(self, seat: int, member: Member) -> bool:
        return member == Member(0) and seat in self.team.initial

    def _members(self, seat: int) -> dict[int, pb.Member]:
        return {id: self._agent(seat, m).member(m.version, id) for id, m in enumerate(self.populations[seat])}

    @property
    def players(self) -> list[pb.Player]:
        players = [pb.Player() for _ in self.seats]
        for seat, mixture in enumerate(self.mixtures):
            for id in np.flatnonzero(mixture).tolist():
                member = self.populations[seat][id]
                players[seat].members.append(
                    self._agent(seat, member).member(member.version, id, mixture[id])
                )
        return players

    async def round(self, number: int, progress: float) -> None:
        if number == 1:
            await together(self._keep(seat, 0) for seat in self.team.sites)
        if self.empirical.missing(self._sizes):
            await self._solve(number - 1, log=number == 1)
        responses = await together(self._respond(site, number) for site in self.team.sites.values())
        for response in responses:
            ego, players = response.site.ego, list(response.players)
            players[ego] = response.agent.player(number)
            outcome = await joint.evaluate(self.team, players, derive(response.seed, "evaluate"))
            response.note(response.real_steps, float(tensors.decode(outcome.returns)[:, ego].mean()))
        for seat in self.seats if self.shared else self.team.sites:
            self.populations[seat].append(Member(number))
        await together(self._keep(seat, number) for seat in self.team.sites)
        await self._solve(number)
        for response in responses:
            origin = {"round": number, "seat": self.team.game.names[response.site.ego]}
            self.directory.log("responses.csv", [origin | row for row in response.curve])
        self.figures["response_score"] = statistics.fmean(r.curve[-1]["score"] for r in responses)

    async def _respond(self, site: Site, number: int) -> Response:
        settings, agent = self.experiment.psro, self.team.first[site.ego]
        seed = derive(self.experiment.seed, "response", site.ego, number)
        response = Response(site, agent, self.players, number, seed)
        await response.train(
            settings.first_steps if number == 1 and settings.first_steps else settings.response_steps,
            plans=bool(site.world_model) and number >= self.experiment.planning.from_epoch,
            start_from=number - 1 if settings.start == "latest" and number > 1 else None,
        )
        return response

    async def _keep(self, seat: int, version: int) -> None:
        """Saves the seat's newest member, and with one population copies it to the other sites."""
        if not (agent := self._agent(seat, Member(version))).saves:
            return
        data = await agent.client.save(version, "control" if self.shared and version else "checkpoint")
        id, ours = self.populations[seat].index(Member(version)), not agent.client.callee.outside
        tables.replace_file(
            run_directory.policy_file(self.directory.path, agent.client.seat.name, id, ours), data
        )
        if self.shared and version:
            await together(
                self.team.first[j].client.restore(data, version, "control") for j in self.seats[1:]
            )

    @property
    def _sizes(self) -> list[int]:
        return list(map(len, self.populations))

    async def _solve(self, number: int, log: bool = True) -> None:
        team, settings, cells = self.team, self.experiment.psro, self.empirical.missing(self._sizes)
        listeners = {
            i: site.runner.callee
            for i, site in team.sites.items()
            if site.world_model or site.stand_ins.models
        }
        members, seed = (
            list(map(self._members, self.seats)),
            derive(self.experiment.seed, "payoff", *self._sizes),
        )
        samples = await joint.simulate(team, members, cells, settings.payoff_episodes, seed, listeners)
        for cell, returns in zip(cells, samples, strict=True):
            self.empirical.add(cell, returns)
        problem = self.empirical.payoffs(self._sizes), settings.solver, self.shared, settings.solver_s
        solution = await asyncio.to_thread(solvers.solve, *problem)
        self.mixtures, self.figures["solver_regret"] = solution.mixtures, solution.regret
        keep = tables.append if len(cells) < len(self.empirical.samples) else tables.write
        keep(self.directory.path / "payoffs.csv", self.empirical.rows(cells))
        rows = [
            {
                "round": number,
                "seat": name,
                "member": id,
                "name": self._name(seat, id),
                "weight": float(weight),
            }
            for seat, name in enumerate(team.game.names)
            for id, weight in enumerate(self.mixtures[seat])
        ]
        self.directory.log("mixtures.csv", rows if log else [])

    def _name(self, seat: int, id: int) -> str:
        member = self.populations[seat][id]
        trained = member.arrival is None and (self.shared or seat in self.team.sites)
        if trained and not self._scripted(seat, member):
            return f"response {member.version}" if member.version else "initial"
        return self._agent(seat, member).description.name

    async def evaluated(self, last: bool) -> Row:
        seed = derive(self.experiment.seed, "measure", *self._sizes)
        modelling = [site for site in self.team.sites.values() if site.fitted]
        await together(site.refit(0, seed) for site in modelling)
        if last and modelling and self.experiment.world_model.members is not None:
            await self._measure_profiles(modelling[0], seed)
        if self.team.game.payoffs is None or not self.team.sites:
            return self.figures
        return self.figures | await self._exploitability(self.team.game.payoffs)

    async def _measure_profiles(self, site: Site, seed: int) -> None:
        rows = []
        for profile in self.empirical.samples:
            if figures := await site.measure(seed, profile):
                rows.append({f"member_{seat}": id for seat, id in enumerate(profile)} | figures)
        self.directory.write("profiles.csv", rows)

    async def _exploitability(self, payoffs: Array) -> Row:
        """In a matrix game: the solution's exact SumRegret, from its members' own probabilities."""
        strategies = []
        for seat, mixture in enumerate(self.mixtures):
            view, strategy = spaces.blank_view(self.team.game.seats[seat], 1), np.zeros(payoffs.shape[seat])
            for member, weight in itertools.compress(
                zip(self.populations[seat], mixture, strict=True), mixture
            ):
                agent = self._agent(seat, member)
                memory = np.zeros((1, size), np.float32) if (size := agent.description.memory_size) else None
                query = Query(view, greedy=self.experiment.evaluation.greedy, details=True, memory=memory)
                answer = await agent.client.act(query, member.version, "evaluate")
                if answer.probabilities is None:
                    return {}
                best = np.arange(len(strategy)) == answer.actions[0]
                strategy += weight * (best if query.greedy else answer.probabilities[0])
            strategies.append(strategy)
        return {"exploitability": regret.sum_regret(payoffs, strategies)}

    def welcome(self, index: int, arrival: int) -> None:
        for seat in self.seats if self.shared else [index]:
            self.populations[seat].append(Member(0, arrival))

    def state(self) -> dict[str, Any]:
        mixtures, payoffs = [mixture.tolist() for mixture in self.mixtures], self.empirical.rows()
        return {
            "populations": self.populations,
            "mixtures": mixtures,
            "payoffs": payoffs,
            "figures": self.figures,
        }

    def load(self, state: dict[str, Any]) -> None:
        self.populations = [[Member(*member) for member in members] for members in state["populations"]]
        self.mixtures, self.figures = list(map(np.array, state["mixtures"])), state["figures"]
        self.empirical = EmpiricalGame.from_rows(state["payoffs"], len(self.seats), self.shared)
        self.directory.write("payoffs.csv", state["payoffs"])
