"""Taking checkpoints of a run between its rounds, and bringing its services back to one."""

import time
from dataclasses import asdict

from marlwire import failures
from marlwire.agent_client import AgentClient
from marlwire.calls import together
from marlwire.errors import BadInput, CallFailed
from marlwire.state_client import StateClient
from marlwire.v1.agent_pb2 import ABILITY_FIT, ABILITY_LEARN
from marlwire_services import checkpoint
from marlwire_services.checkpoint import Checkpoint
from marlwire_services.orchestrator.rounds import Rounds
from marlwire_services.run_directory import CHECKPOINT


class Keeper:
    def __init__(self, rounds: Rounds, run_id: str) -> None:
        self.rounds, self.team, self.run_id = rounds, rounds.team, run_id
        self.path, self.every_s = rounds.directory.path / CHECKPOINT, rounds.experiment.checkpoint.every_s
        self.unsaved: list[str] = []
        """The services that learn and cannot save. While there is one, no checkpoint is taken."""
        self._taken = time.monotonic()

    @property
    def due(self) -> bool:
        return self.every_s is not None and time.monotonic() - self._taken >= self.every_s

    def _holders(self) -> tuple[dict[str, AgentClient | StateClient], list[str]]:
        """The services that hold state, by name, and the names of those that cannot give it."""
        team, sites = self.team, self.team.sites.values()
        trained = team.playing if not team.experiment.is_psro else list(team.first.values())
        trained = [
            a
            for a in trained
            if a.setup.index in team.sites or (team.experiment.is_psro and not a.client.callee.outside)
        ]
        seated = [*trained, *(model for site in sites for model in site.stand_ins.models.values())]
        learners = [one for one in seated if one.can(ABILITY_LEARN) or one.can(ABILITY_FIT)]
        clients: list[AgentClient | StateClient] = [one.client for one in learners if one.saves]
        clients += [*team.runners, *(site.world_model for site in sites if site.world_model)]
        return {c.callee.name: c for c in clients}, [str(one.client) for one in learners if not one.saves]

    async def take(self) -> None:
        if self.every_s is None or not self.team.sites:
            return
        holders, self.unsaved = self._holders()
        parts = [] if self.unsaved else await together(map(self._save, holders.values()))
        self._taken = time.monotonic()
        if self.unsaved:
            return
        await self.rounds.books.read(self.team)
        await self.rounds.books.write(self.team, traffic=False)
        state = {
            "run_id": self.run_id,
            "experiment": self.team.experiment.model_dump(mode="json"),
            "roster": asdict(self.team.roster),
            "implementations": {a.client.callee.name: a.description.name for a in self.team.playing},
            **self.rounds.state(),
        }
        checkpoint.write(self.path, Checkpoint(state, dict(zip(holders, parts, strict=True))))
        self._taken = time.monotonic()

    async def _save(self, client: AgentClient | StateClient) -> bytes:
        try:
            return await client.save()
        except CallFailed as error:
            if not failures.unimplemented(error):
                raise
            self.unsaved.append(str(client))
            return b""

    async def restore(self, saved: Checkpoint) -> None:
        holders, _ = self._holders()
        for agent in self.team.playing:
            name, wrote = agent.client.callee.name, saved.state["implementations"]
            if (name in saved.parts) != (name in holders) or (
                name in holders and wrote[name] != agent.description.name
            ):
                raise BadInput(
                    f"{agent.client} is {agent.description.name!r}; the checkpoint has {wrote[name]!r}"
                )
        await together(client.restore(saved.parts[name]) for name, client in holders.items())
        await self.rounds.books.read(self.team)
        self.rounds.load(saved.state)
        await self.rounds.books.write(self.team, traffic=False)
