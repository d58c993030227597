"""The rules for seating an agent or a partner model, and for the calls that change it."""

import secrets
from dataclasses import dataclass, field, replace
from typing import Any

import grpc
import numpy as np

from marlwire import codec
from marlwire.agent import Setup
from marlwire.data import Array, History
from marlwire.v1 import agent_pb2 as pb
from marlwire_services.conformance import agent as acting
from marlwire_services.conformance import rules
from marlwire_services.conformance.rules import PURPOSE, Inapplicable, Rule, refused, require, rule, same


@dataclass
class Seated(acting.Candidate):
    setup: Setup
    history: History
    """Of the seats in `setup`."""
    is_model: bool
    newest: int = field(default_factory=lambda: secrets.randbits(30))
    """Random, because an agent with no `Configure` keeps the versions of an earlier check."""

    def can(self, ability: Any) -> bool:
        return ability in self.description.abilities

    @property
    def learns(self) -> bool:
        return self.is_model or self.can(pb.ABILITY_LEARN)

    def only_learners(self) -> None:
        if not self.learns:
            raise Inapplicable("it does not learn")

    async def teach(self) -> tuple[str, Any]:
        """Makes one call of `Learn` or `Fit`, and gives its method and stamped request."""
        method, request = ("Fit", self._lesson()) if self.is_model else ("Learn", self._experience())
        await self.client.call(method, request, PURPOSE)
        return method, request

    def _lesson(self) -> pb.FitRequest:
        request = pb.FitRequest()
        codec.put_view(request.view, self.history.views[0][0])
        codec.put(request, actions=self.history.actions[0][0])
        return request

    def _experience(self) -> pb.LearnRequest:
        request, experience = pb.LearnRequest(), self.history.of(self.setup.index)
        if size := self.description.memory_size:
            experience.memory = np.zeros((experience.rewards.shape[1], size), np.float32)
        codec.put_experience(request.experience, experience)
        return request

    def unused_version(self) -> int:
        self.newest += 1
        return self.newest

    async def published(self) -> list[Array]:
        """The habits of the private copy as it is now."""
        await self.client.publish(version := self.unused_version())
        return await self.habits(version)

    def unchanged(self, before: list[Array], after: list[Array], otherwise: str) -> None:
        """Answers tell nothing of an agent that does not honour seeds."""
        require(same(before, after) or not self.description.honours_seeds, otherwise)


@rule("answer Describe with a name, and accept this seat; a partner model has ABILITY_FIT and no memory")
async def describe(agent: Seated) -> str:
    seat, description = agent.setup.seat.name, await agent.client.describe()
    require(description.seat in ("", seat), f"it is for the seat {description.seat!r}, not {seat!r}")
    if pb.ABILITY_CONFIGURE in description.abilities:
        description = await agent.client.configure(agent.setup)
    agent.description = description
    require(description.name, "it has no name")
    if agent.is_model:
        require(agent.can(pb.ABILITY_FIT), "it cannot Fit")
        require(not description.memory_size, "it is recurrent")
    names = [n.removeprefix("ABILITY_").title() for n, value in pb.Ability.items() if agent.can(value)]
    return f"{description.name!r}, version {description.version!r}, can {', '.join(['Act', *names])}"


@rule("implement Learn (a partner model: Fit) and Publish, or leave that ability out of Describe", "seeds")
async def learning(agent: Seated) -> str:
    agent.only_learners()
    method, _ = await agent.teach()
    await agent.published()
    return f"it takes {method}, and a published version acts"


@rule(
    "learn on a private copy; Publish freezes a copy under an unused name, and forgets `release`", "learning"
)
async def versions_never_change(agent: Seated) -> str:
    agent.only_learners()
    before, version = [*await agent.published(), *await agent.habits()], agent.newest
    for _ in range(2):
        await agent.teach()
    await agent.published()
    after = [*await agent.habits(version), *await agent.habits()]
    agent.unchanged(before, after, "it answers differently at an old version after more learning")
    await refused(agent.client.publish(version), "a second Publish of one version")
    await agent.client.publish(None, [version])
    await refused(agent.habits(version), "a released version", grpc.StatusCode.NOT_FOUND)
    return "old versions stay as they were until they are released"


@rule("remember recent stamp.request_id values, and answer a repeat with the first response", "learning")
async def repeated_requests(agent: Seated) -> str:
    agent.only_learners()
    method, request = await agent.teach()
    once = await agent.published()
    await rules.repeat(agent.client, method, request)
    agent.unchanged(once, await agent.published(), f"it applied a repeated {method} twice")
    publish = pb.PublishRequest(version=agent.unused_version())
    await agent.client.call("Publish", publish, PURPOSE)
    await rules.repeat(agent.client, "Publish", publish)
    return f"a repeated {method} or Publish is answered, and applied once"


@rule("keep the run_id and incarnation of Configure; answer FAILED_PRECONDITION to others", "learning")
async def stale_stamps(agent: Seated) -> str:
    agent.only_learners()
    if not agent.can(pb.ABILITY_CONFIGURE):
        raise Inapplicable("with no Configure, it belongs to no run")
    return await rules.refuses_strangers(agent.client, lambda: agent.client.publish(None))


@rule(
    "put all that decides its answers in Save, and take all of it back in Restore",
    "seeds",
    "versions never change",
)
async def save_and_restore(agent: Seated) -> str:
    if not agent.can(pb.ABILITY_SAVE):
        raise Inapplicable("it does not claim to save")
    client, version = agent.client, 0
    if agent.learns:
        await agent.published()
        version = agent.newest
    before, one, whole = await agent.habits(version), await client.save(version), await client.save()
    if agent.learns:
        await agent.teach()
    await client.restore(one, copy := agent.unused_version())
    agent.unchanged(before, await agent.habits(copy), "it answers differently at a restored version")
    await client.restore(whole)
    agent.unchanged(before, await agent.habits(version), "it answers differently after a whole Restore")
    if agent.learns:
        agent.unchanged(before, await agent.published(), "it did not restore its private copy")
    return "one version, and the whole agent, come back as they were"


RULES: list[Rule[Any]] = [
    describe,
    replace(acting.spaces, needs=("describe",)),
    *acting.ACTING[1:],
    acting.unknown_version,
    acting.latency,
    learning,
    versions_never_change,
    repeated_requests,
    stale_stamps,
    save_and_restore,
    acting.malformed_input,
]
