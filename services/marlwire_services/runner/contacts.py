"""A runner's channels to the services that its orders name."""

from collections.abc import Sequence
from typing import Any, TypeVar

from marlwire import checks
from marlwire.agent_client import AgentClient
from marlwire.calls import Caller, Client, together
from marlwire.errors import BadInput
from marlwire.spec import GameSpec
from marlwire.v1 import runner_pb2 as pb
from marlwire.v1.meter_pb2 import Endpoint
from marlwire_services.runner.lineup import Real

C = TypeVar("C", bound=Client)


class Contacts:
    def __init__(self, caller: Caller, game: GameSpec, batch: int) -> None:
        self.caller, self.game, self.batch = caller, game, batch
        self._clients: dict[tuple[str, str, int], Any] = {}

    def client(self, kind: type[C], endpoint: Endpoint, *arguments: Any, seat: int = 0) -> C:
        if (key := (endpoint.name, endpoint.address, seat)) not in self._clients:
            self._clients[key] = kind(self.caller, endpoint, *arguments)
        client: C = self._clients[key]
        return client

    def agent(self, endpoint: Endpoint, seat: int) -> AgentClient:
        return self.client(AgentClient, endpoint, self.game.seats[seat], self.batch, seat=seat)

    def members(self, players: Sequence[pb.Player]) -> list[list[Real]]:
        checks.one_each("players", players, len(self.game.seats))
        if not all(player.members for player in players):
            raise BadInput("every player has at least one member")
        return [[self._real(member, j) for member in player.members] for j, player in enumerate(players)]

    def _real(self, member: pb.Member, seat: int) -> Real:
        model = member.HasField("model_version"), member.model_version, member.horizon
        return Real(self.agent(member.agent, seat), member.version, member.memory_size, member.id, *model)

    async def close(self) -> None:
        await together(client.close() for client in self._clients.values())
