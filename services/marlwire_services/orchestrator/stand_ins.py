"""A site's partner models under the query rule: probes first, then the horizons n_j."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from marlwire import plugins
from marlwire.errors import MarlwireError
from marlwire.query_rule import Pair
from marlwire.seeds import derive
from marlwire.v1 import runner_pb2 as pb
from marlwire_services.experiment.settings import MAX_EPISODES, Experiment
from marlwire_services.orchestrator import rules
from marlwire_services.orchestrator.seated import VERSIONS_APART, Seated
from marlwire_services.runner.client import RunnerClient
from marlwire_services.tables import Row

MAX_PASSES = 100
"""Of probes in one round, whatever a user's rule asks."""


@dataclass
class StandIn:
    """The model of one member of one partner's seat."""

    pair: Pair
    version: int
    first_error: float = math.inf
    """In the first pass of the latest probes, before the model had learned from any of them."""


class StandIns:
    """A partner's model service holds a version for each member, and its learner works on one at a time."""

    def __init__(
        self,
        experiment: Experiment,
        names: list[str],
        ego: int,
        runner: RunnerClient,
        models: dict[int, Seated],
    ) -> None:
        self.names, self.ego, self.runner, self.models = names, ego, runner, models
        self.rule = rules.build(experiment.query_rule)
        self.known = {(j, 0): StandIn(Pair(names[ego], names[j]), 0) for j in models}
        self.learning = dict.fromkeys(models, 0)
        self.rows: list[Row] = []
        """For `pairs.csv`, since they were last taken."""

    async def probe(self, players: list[pb.Player], seed: int) -> None:
        """The seats side by side, and each seat's members in turn."""
        for turn, members in enumerate(zip_longest(*(players[j].members for j in self.models))):
            chosen = {j: member for j, member in zip(self.models, members, strict=True) if member is not None}
            for j, member in chosen.items():
                await self._turn_to(j, member.id)
            await self._probe(players, chosen, derive(seed, turn) if turn else seed)

    def cast(self, players: list[pb.Player], k: int, log: bool = True) -> list[pb.Player]:
        """The players for k steps, each partner with its model and its horizon."""
        cast = [pb.Player(members=player.members) for player in players]
        members = [(member, self.known[j, member.id]) for j in self.models for member in cast[j].members]
        pairs = [stand_in.pair for _, stand_in in members]
        for member, stand_in in members:
            member.model_version = stand_in.version
            member.horizon = _decide(self.rule.horizon, k, k, stand_in.pair, pairs)
            probes = sum(stand_in.pair.probes) if log else 0
            self.rows.append(
                {
                    **vars(stand_in.pair),
                    "member": member.id,
                    "first_error": stand_in.first_error,
                    "probes": probes,
                    "k": k,
                    "horizon": member.horizon,
                }
            )
        return cast

    async def _turn_to(self, j: int, member: int) -> None:
        if self.learning[j] == member:
            return
        model, self.learning[j] = self.models[j], member
        if (stand_in := self.known.get((j, member))) is None:
            stand_in = self.known[j, member] = StandIn(
                Pair(self.names[self.ego], self.names[j]), member * VERSIONS_APART
            )
            await model.client.configure(model.setup, stand_in.version)
        else:
            await model.client.configure(model.setup, stand_in.version + 1, start_from=stand_in.version)
            await model.client.publish(None, release=[stand_in.version])
            stand_in.version += 1

    async def _probe(self, players: list[pb.Player], chosen: dict[int, pb.Member], seed: int) -> None:
        """The first pass covers every pair, even with no probes, so that models learn what they overheard."""
        stand_ins = {j: self.known[j, member.id] for j, member in chosen.items()}
        for stand_in in stand_ins.values():
            stand_in.pair.probes = []
        wanted = {j: _decide(self.rule.probes, MAX_EPISODES, s.pair) for j, s in stand_ins.items()}
        for number in range(MAX_PASSES):
            if not wanted:
                return
            alone = [pb.Player(members=[chosen.get(j, p.members[0])]) for j, p in enumerate(players)]
            for j, stand_in in stand_ins.items():
                alone[j].members[0].model_version = stand_in.version
            order = pb.ProbeRequest(players=alone, states=wanted, seed=derive(seed, "probe", number))
            response = await self.runner.call("Probe", order, "control")
            asked, wanted = wanted, {}
            for j, states in asked.items():
                pair = stand_ins[j].pair
                pair.error = response.errors.get(j, pair.error)
                if not number:
                    stand_ins[j].first_error = pair.error
                stand_ins[j].version += j in response.taught
                if states and j in response.errors:
                    pair.probes.append(states)
                    if more := _decide(self.rule.probes, MAX_EPISODES, pair):
                        wanted[j] = more

    def state(self) -> dict[str, Any]:
        known = [[*key, vars(stand_in.pair), stand_in.version] for key, stand_in in self.known.items()]
        return {"known": known, "learning": list(self.learning.values())}

    def load(self, known: list[Any], learning: list[int]) -> None:
        self.known = {(j, member): StandIn(Pair(**pair), version) for j, member, pair, version in known}
        self.learning = dict(zip(self.models, learning, strict=True))


def _decide(question: Callable[..., int], most: int, *arguments: Any) -> int:
    where = f"the query rule's {question.__name__}"
    try:
        answer = operator.index(question(*arguments))
    except Exception as error:
        raise MarlwireError(f"{where} failed: {plugins.describe(error)}") from error
    if not 0 <= answer <= most:
        raise MarlwireError(f"{where} gave {answer}; expected 0 to {most}")
    return answer
