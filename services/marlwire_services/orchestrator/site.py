"""What a learning site can be told to do: roll out, plan, refit its world model, and train."""

from collections.abc import Sequence
from typing import Any

from marlwire.seeds import derive
from marlwire.spec import GameSpec
from marlwire.v1 import runner_pb2 as pb
from marlwire.world_model_client import WorldModelClient
from marlwire_services.experiment.settings import Experiment
from marlwire_services.orchestrator import rules
from marlwire_services.orchestrator.seated import Seated
from marlwire_services.orchestrator.stand_ins import StandIns
from marlwire_services.runner.client import RunnerClient


def branches(experiment: Experiment, game: GameSpec) -> bool:
    """Whether rollouts start from replayed states."""
    return bool(experiment.rollout.episodes) and experiment.rollout.start == "replay" and game.saves_state


def start_of(name: str) -> Any:
    return pb.Start.Value(f"START_{name.upper()}")


class Site:
    def __init__(
        self,
        experiment: Experiment,
        game: GameSpec,
        ego: int,
        runner: RunnerClient,
        models: dict[int, Seated],
        world_model: WorldModelClient | None,
    ) -> None:
        self.experiment, self.ego, self.runner, self.world_model = experiment, ego, runner, world_model
        self.branches = branches(experiment, game)
        self.stand_ins = StandIns(experiment, game.names, ego, runner, models)
        self.figures: dict[str, float] = {}
        self.fitted = False

    async def roll_out(
        self, players: list[pb.Player], k: int, seed: int, anew: bool = False, search: int = 0
    ) -> float | None:
        """In the site's replica. Gives its mean return in the episodes that ended."""
        rollout = self.experiment.rollout
        start = "reset" if rollout.start == "replay" and not self.branches else rollout.start
        order = pb.PlayRequest(
            players=players,
            purpose="rollout",
            episodes=rollout.episodes,
            steps=k,
            start=start_of("anew" if anew and start == "continue" else start),
            seed=derive(seed, "rollout"),
            keep_states=self.branches,
            search=search,
            learn=True,
        )
        response = await self.runner.call("Play", order, "control")
        return response.score if response.HasField("score") else None

    @property
    def planned_steps(self) -> int:
        """It follows the world model's error as n_j follows a partner model's, but is at least 1."""
        planning = self.experiment.planning
        if planning.tolerance is None:
            return planning.steps
        return max(rules.horizon(planning.steps, planning.tolerance, self.figures.get("world_error", 1)), 1)

    async def plan(self, players: list[pb.Player], seed: int) -> None:
        """In the site's world model."""
        planning, k = self.experiment.planning, self.planned_steps
        order = pb.PlayRequest(
            players=players,
            purpose="plan",
            episodes=planning.episodes * planning.steps // k,
            steps=k,
            start=start_of(planning.start),
            seed=derive(seed, "plan"),
            learn=True,
        )
        await self.runner.call("Play", order, "control")
        self.figures["planned_steps"] = k

    async def refit(self, updates: int, seed: int, measure: bool = True) -> None:
        if updates and not self.fitted:
            self.fitted, updates = True, updates + self.experiment.world_model.first_updates
        self.figures |= await self._refit(
            pb.RefitRequest(seed=derive(seed, "refit"), updates=updates, measure=measure)
        )

    async def measure(self, seed: int, profile: Sequence[int]) -> dict[str, float]:
        return await self._refit(pb.RefitRequest(seed=seed, measure=True, profile=profile))

    async def _refit(self, request: pb.RefitRequest) -> dict[str, float]:
        figures = (await self.runner.call("Refit", request, "control")).figures
        return {f"world_{name}": figures[name] for name in sorted(figures)}

    async def train(self, players: list[pb.Player], progress: float, seed: int, release: list[int]) -> None:
        experiment = self.experiment
        order = pb.TrainRequest(
            players=players,
            progress=progress,
            transitions=experiment.replay.updates * experiment.learner.batch if experiment.off_policy else 0,
            seed=derive(seed, "train"),
            release=release,
        )
        self.figures |= (await self.runner.call("Train", order, "control")).figures

    def state(self) -> dict[str, Any]:
        return {"figures": self.figures, "fitted": self.fitted, "stand_ins": self.stand_ins.state()}

    def load(self, figures: dict[str, float], fitted: bool, stand_ins: dict[str, Any]) -> None:
        self.figures, self.fitted = figures, fitted
        self.stand_ins.load(**stand_ins)
