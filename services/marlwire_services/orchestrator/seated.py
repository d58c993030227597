"""An agent or a partner model that has been configured."""

from dataclasses import dataclass

from marlwire.agent import Setup
from marlwire.agent_client import AgentClient
from marlwire.v1 import runner_pb2 as pb
from marlwire.v1.agent_pb2 import ABILITY_SAVE, Description

VERSIONS_APART = 2**20
"""Between the version numbers of learners that share a service."""


@dataclass
class Seated:
    client: AgentClient
    description: Description
    setup: Setup

    def can(self, ability: int) -> bool:
        return ability in self.description.abilities

    @property
    def saves(self) -> bool:
        return self.can(ABILITY_SAVE)

    def member(self, version: int, id: int = 0, weight: float = 0) -> pb.Member:
        memory_size = self.description.memory_size
        return pb.Member(
            agent=self.client.callee, version=version, memory_size=memory_size, id=id, weight=weight
        )

    def player(self, version: int, id: int = 0) -> pb.Player:
        return pb.Player(members=[self.member(version, id)])
