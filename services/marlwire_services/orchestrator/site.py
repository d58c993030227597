"""One learning site's part of a round: probes, rollouts, training."""

import operator
from collections.abc import Callable
from typing import Any

from marlwire import plugins
from marlwire.errors import MarlwireError
from marlwire.query_rule import Pair
from marlwire.seeds import derive
from marlwire.spec import GameSpec
from marlwire.v1 import runner_pb2 as pb
from marlwire_services.experiment.settings import MAX_EPISODES, Experiment
from marlwire_services.orchestrator import rules
from marlwire_services.runner.client import RunnerClient
from marlwire_services.tables import Row

MAX_PASSES = 100
"""Of probes in one round, whatever a user's rule asks."""


def branches(experiment: Experiment, game: GameSpec) -> bool:
    """Whether rollouts start from replayed states."""
    return bool(experiment.rollout.episodes) and experiment.rollout.start == "replay" and game.saves_state


def start_of(name: str) -> Any:
    return pb.Start.Value(f"START_{name.upper()}")


class Site:
    def __init__(self, experiment: Experiment, game: GameSpec, ego: int, runner: RunnerClient) -> None:
        self.experiment, self.ego, self.runner = experiment, ego, runner
        self.branches = branches(experiment, game)
        self.rule = rules.build(experiment.query_rule)
        self.pairs = {j: Pair(game.names[ego], name) for j, name in enumerate(game.names) if j != ego}
        self.figures: dict[str, float] = {}

    async def round(self, number: int, players: list[pb.Player], progress: float) -> list[Row]:
        """A row of `pairs.csv` for each partner model."""
        experiment, seed = self.experiment, derive(self.experiment.seed, "site", self.ego, number)
        rows = await self._roll_out(number, players, progress, seed) if experiment.rollout.episodes else []
        transitions = experiment.replay.updates * experiment.learner.batch if experiment.off_policy else 0
        order = pb.TrainRequest(
            players=players, progress=progress, transitions=transitions, seed=derive(seed, "train")
        )
        self.figures = dict((await self.runner.call("Train", order, "control")).figures)
        return rows

    async def _roll_out(self, number: int, players: list[pb.Player], progress: float, seed: int) -> list[Row]:
        rollout, pairs = self.experiment.rollout, list(self.pairs.values())
        await self._probe(players, seed)
        k = rollout.length(progress)
        horizons = {j: self._decide(self.rule.horizon, k, k, pair, pairs) for j, pair in self.pairs.items()}
        order = pb.PlayRequest(
            players=players,
            purpose="rollout",
            episodes=rollout.episodes,
            steps=k,
            start=start_of("reset" if rollout.start == "replay" and not self.branches else rollout.start),
            seed=derive(seed, "rollout"),
            horizons=horizons,
            keep_states=self.branches,
        )
        await self.runner.call("Play", order, "control")
        return [
            {"round": number, **vars(pair), "probes": sum(pair.probes), "k": k, "horizon": horizons[j]}
            for j, pair in self.pairs.items()
        ]

    async def _probe(self, players: list[pb.Player], seed: int) -> None:
        """The first pass covers every pair, even with no probes, so that models learn what they overheard."""
        for pair in self.pairs.values():
            pair.probes = []
        wanted = {j: self._decide(self.rule.probes, MAX_EPISODES, pair) for j, pair in self.pairs.items()}
        for number in range(MAX_PASSES):
            if not wanted:
                return
            order = pb.ProbeRequest(players=players, states=wanted, seed=derive(seed, "probe", number))
            errors = (await self.runner.call("Probe", order, "control")).errors
            asked, wanted = wanted, {}
            for j, states in asked.items():
                pair = self.pairs[j]
                pair.error = errors.get(j, pair.error)
                if states and j in errors:
                    pair.probes.append(states)
                    if more := self._decide(self.rule.probes, MAX_EPISODES, pair):
                        wanted[j] = more

    def _decide(self, question: Callable[..., int], most: int, *arguments: Any) -> int:
        where = f"the query rule's {question.__name__}"
        try:
            answer = operator.index(question(*arguments))
        except Exception as error:
            raise MarlwireError(f"{where} failed: {plugins.describe(error)}") from error
        if not 0 <= answer <= most:
            raise MarlwireError(f"{where} gave {answer}; expected 0 to {most}")
        return answer
