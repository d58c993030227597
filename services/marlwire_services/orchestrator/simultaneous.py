"""The methods in which all seats learn at once, one policy each: joint play, rollouts, or planning."""

from typing import Any

from marlwire.calls import together
from marlwire.seeds import derive
from marlwire.v1 import runner_pb2 as pb
from marlwire.v1.agent_pb2 import ABILITY_LEARN
from marlwire_services import run_directory, tables
from marlwire_services.orchestrator.method import Method
from marlwire_services.orchestrator.seated import Seated
from marlwire_services.orchestrator.site import Site, branches, start_of
from marlwire_services.orchestrator.team import Team
from marlwire_services.run_directory import RunDirectory
from marlwire_services.tables import Row


class Simultaneous(Method):
    def __init__(self, team: Team, directory: RunDirectory) -> None:
        super().__init__(team, directory)
        self.versions = [0] * len(team.game.seats)

    @property
    def agents(self) -> dict[int, Seated]:
        return {agent.setup.index: agent for agent in self.team.playing}

    @property
    def sites(self) -> list[Site]:
        """A site rests while its seat is filled by an agent that only acts."""
        return [site for i, site in self.team.sites.items() if self.agents[i].can(ABILITY_LEARN)]

    @property
    def players(self) -> list[pb.Player]:
        return [self.agents[i].player(version) for i, version in enumerate(self.versions)]

    async def round(self, number: int, progress: float) -> None:
        play, players, sites = self.experiment.play, self.players, self.sites
        if joint := bool(play.episodes and sites) and (number - 1) % play.every == 0:
            order = pb.PlayRequest(
                players=players,
                purpose="play",
                episodes=play.episodes,
                steps=play.steps,
                start=start_of(play.start),
                seed=derive(self.experiment.seed, "play", number),
                recipients={site.ego: site.runner.callee for site in sites},
                keep_states=branches(self.experiment, self.team.game),
                learn=play.learn,
            )
            await self.team.hub.call("Play", order, "control")
        await together(self._learn(site, players, number, progress, joint) for site in sites)
        # The barrier: only now does anyone ask for what was learned in this round.
        for site in sites:
            self.versions[site.ego] += 1

    async def _learn(
        self, site: Site, players: list[pb.Player], number: int, progress: float, joint: bool
    ) -> None:
        experiment, seed = self.experiment, derive(self.experiment.seed, "site", site.ego, number)
        if site.world_model and joint:
            await site.refit(experiment.world_model.updates, seed)
        await site.stand_ins.probe(players, seed)
        if experiment.planning.concurrent:
            await site.plan(players := site.stand_ins.cast(players, site.planned_steps), seed)
        elif experiment.rollout.episodes:
            k = experiment.rollout.length(progress)
            await site.roll_out(players := site.stand_ins.cast(players, k), k, seed)
        # Other sites may still be asking for this version, but none for the one before.
        version = self.versions[site.ego]
        await site.train(players, progress, seed, release=[version - 1] if version else [])

    async def evaluated(self, last: bool) -> Row:
        await together(self._save_policy(site.ego) for site in self.sites)
        return {}

    async def _save_policy(self, index: int) -> None:
        if (agent := self.agents[index]).saves:
            client = agent.client
            path = run_directory.policy_file(
                self.directory.path, client.seat.name, ours=not client.callee.outside
            )
            tables.replace_file(path, await client.save(self.versions[index]))

    def welcome(self, index: int, arrival: int) -> None:
        arrivals = self.team.arrivals
        self.team.arrivals = {n: a for n, a in arrivals.items() if n == arrival or a.setup.index != index}
        self.versions[index] = 0

    def state(self) -> dict[str, Any]:
        return {"versions": self.versions}

    def load(self, state: dict[str, Any]) -> None:
        self.versions = state["versions"]
