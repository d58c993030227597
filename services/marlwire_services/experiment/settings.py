"""Every setting of an experiment. The docstrings are the reference that `marlwire list --settings` prints."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from marlwire.links import LinkSettings
from marlwire_services.learning.settings import (
    Count,
    LearnerSettings,
    ModelSettings,
    Positive,
    Section,
    Share,
    WorldModelSettings,
)

MAX_EPISODES = 2**20
MAX_EPOCHS = 4095
MEASURED_BATCHES = 8
"""A world model is measured on this many of its batches at once."""
IN_A_ROW = 3
"""A score is reached at the first of this many evaluations in a row that meet it."""
Episodes = Annotated[int, Field(ge=0, le=MAX_EPISODES)]
Steps = Annotated[int, Field(ge=1, le=10**9)]


class Budget(Section):
    rounds: Annotated[int, Field(ge=0)] | None = 100
    """The run ends after the round in which it reaches any of these limits; null lifts one."""
    partner_queries: Count | None = None
    """For training."""
    real_steps: Count | None = None
    """For training, summed over sites."""
    seconds: Positive | None = None
    """By the clock, start-up included."""
    score: float | None = None
    """The run also ends in the round after three evaluations in a row have met this."""

    @property
    def limits(self) -> dict[str, float]:
        return {key: limit for key, limit in vars(self).items() if limit is not None and key != "score"}

    @model_validator(mode="after")
    def _ends(self) -> Self:
        if not self.limits:
            raise ValueError("set at least one limit")
        return self


class Play(Section):
    episodes: Episodes = 0
    """Joint episodes that the hub plays side by side each round, with every real agent."""
    steps: Steps = 25
    """Steps of each per round."""
    start: Literal["continue", "reset"] = "continue"
    """Whether an unfinished episode goes on in the next round."""
    every: Count = 1
    """Rounds from one joint play to the next."""
    learn: bool = True
    """Whether the agents learn from it. Partner models and world models always do."""


class Rollout(Section):
    episodes: Episodes = 0
    """M: rollouts that each site plays side by side each round, in its own replica of the game.

    In PSRO: the real episodes of each update of a response.
    """
    steps: Steps = 25
    """k."""
    start: Literal["continue", "reset", "replay"] = "continue"
    """As for `play`, or from replayed states. A game that cannot save its state starts from a reset."""
    ramp: tuple[Share, Share] | None = None
    """If set, k grows from 1 to `steps` between these shares of the budget."""

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.ramp and self.ramp[0] >= self.ramp[1]:
            raise ValueError("the ramp must start before it ends")
        return self

    def length(self, progress: float) -> int:
        if self.ramp is None:
            return self.steps
        grown = min(max((progress - self.ramp[0]) / (self.ramp[1] - self.ramp[0]), 0), 1)
        return 1 + int(grown * (self.steps - 1))


class Replay(Section):
    capacity: Count = 200_000
    """Transitions that each site keeps, for SAC, TD3 and replayed starts."""
    updates: Count = 50
    """SAC, TD3: updates per round."""
    targets: Literal["agents", "models"] = "agents"
    """SAC, TD3: who is asked for partners' next actions."""


class PartnerModel(ModelSettings):
    kind: str = "network"
    """`network`, or your own class as `FILE.py:Class`."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """For your own class, as `setup.settings`."""
    input: Literal["partner", "ego"] = "partner"
    """Whose observation a model sees."""
    fit: bool = True
    """False leaves the models as they start, as a control."""


class QueryRule(Section):
    kind: str = "adaptive"
    """`adaptive`, `relative` (the paper's), `trust` (n_j = k), or your own class as `FILE.py:Class`."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    """For your own class, as keyword arguments."""
    tolerance: Annotated[float, Field(gt=0, le=1)] = 0.3
    """The error up to which a model plays all k steps."""
    probes: Count = 32
    """States per pair in a round's first pass when the error is at the tolerance."""
    min_probes: Count = 8
    """The fewest in that pass."""
    max_probes: Annotated[int, Field(ge=0)] = 256
    """The most in a whole round. With 0, joint play and overruled steps are all that a model gets."""
    probabilities: bool = True
    """Whether probes ask for probabilities. Without them each state is asked about twice."""


class Psro(Section):
    response_steps: Annotated[int, Field(ge=0)] = 0
    """Real steps for each response. With more than 0 the run is PSRO, and a round is an epoch."""
    first_steps: Count | None = None
    """The same for the first epoch, if that is to differ."""
    initial: str | None = None
    """A script that each population starts with, in place of the untrained policy."""
    start: Literal["fresh", "latest"] = "fresh"
    """Whether a response starts from new weights or from the last response's."""
    solver: Literal["nash", "replicator", "uniform"] = "nash"
    """The meta-solver. With other than two players, `nash` is `replicator`."""
    solver_s: Positive = 10.0
    """After this long the solver gives the least-regret mixture that it has found."""
    payoff_episodes: Annotated[int, Field(ge=1, le=MAX_EPISODES)] = 30
    """Real episodes for each cell of the empirical game."""
    symmetric: bool = True
    """In a symmetric game with no outside or scripted seat: one population, and one response an epoch."""
    partner_models: bool = False
    """Whether a response's coplayers are played by partner models, under the query rule."""


class WorldModel(WorldModelSettings):
    updates: Annotated[int, Field(ge=0)] = 0
    """Gradient steps before each response, or after each joint play. With 0 there is no world model."""
    first_updates: Annotated[int, Field(ge=0)] = 0
    """Further ones, the first time."""
    refit: Annotated[int, Field(ge=0)] = 0
    """PSRO: gradient steps after each batch of a response's real episodes."""
    batch: Count = 32
    """Sequences per gradient step."""
    steps: Count = 6
    """Steps per sequence."""
    capacity: Annotated[int, Field(ge=100)] = 200_000
    """Real steps that a site remembers, up to 512 MiB of them."""
    members: list[Annotated[int, Field(ge=0)]] | None = None
    """PSRO: learn only from payoff episodes among these members, and measure on every profile at the end."""


class Planning(Section):
    warm_start: Annotated[int, Field(ge=0)] = 0
    """PSRO: updates on planned episodes before a response's first real one."""
    concurrent: Annotated[int, Field(ge=0)] = 0
    """PSRO: updates on planned episodes after each real one. Otherwise 1 plans once a round."""
    search: Annotated[int, Field(ge=0)] = 0
    """PSRO: how many actions a decision-time search compares at each real step of a response."""
    epochs: Count | None = None
    """PSRO: `learner.epochs` of a response that plans, if that is to differ."""
    from_epoch: Count = 1
    """PSRO: the first epoch that uses the world model."""
    episodes: Annotated[int, Field(ge=1, le=MAX_EPISODES)] = 512
    """Planned episodes per update."""
    steps: Steps = 4
    """The most steps of each."""
    tolerance: Annotated[float, Field(gt=0, le=1)] | None = None
    """Above this error of the world model, planned episodes get shorter, and more. Null fixes them."""
    start: Literal["recent", "first"] = "recent"
    """After a recent real step, or from a real episode's first observations."""
    window: Count = 8000
    """How many of the newest real steps are recent."""
    history: Annotated[int, Field(ge=0, le=1000)] = 2
    """Real steps that the world model and recurrent agents are shown before such a start, or a search."""


class Checkpoint(Section):
    every_s: Annotated[float, Field(ge=0)] | None = 30.0
    """One is written after the first round that ends this long after the last; null for none."""
    recoveries: Annotated[int, Field(ge=0)] = 5
    """How often in a row, without getting further, a run goes back to it when a service is lost."""


class Metrics(Section):
    linger_s: Annotated[float, Field(ge=0)] = 0.0
    """How long the services stay after the run, so that Prometheus scrapes their last totals."""


class Evaluation(Section):
    every: Count = 10
    """Rounds between evaluations. There is always one after the last."""
    episodes: Annotated[int, Field(ge=1, le=MAX_EPISODES)] = 64
    """Whole joint episodes in each; also the most payoff episodes that are played side by side."""
    greedy: bool = True
    """Whether policies give their best action instead of drawing one."""
    max_steps: Steps = 10_000
    """Where an episode that has not ended is cut off."""
    film: bool = True
    """Whether one more episode is played at the end, for `episode.gif`."""


class Wire(Section):
    batch: Annotated[int, Field(ge=1, le=MAX_EPISODES)] = 16_384
    """The most rows in one `Act` call. With 1, a query is exactly a call."""
    deadline_s: Annotated[float, Field(gt=0, le=86_400)] = 60.0
    """For an action, a step, a health check, and for an outside agent to appear."""
    work_deadline_s: Annotated[float, Field(gt=0, le=86_400)] = 900.0
    """For learning, saving and opening a game, while the service answers health checks."""


class Experiment(Section):
    method: str
    """The preset that the other settings change."""
    env: str = "spread3"
    """A built-in game, a PettingZoo module, or `FILE.py:factory`."""
    env_args: dict[str, JsonValue] = Field(default_factory=dict)
    """The game's options."""
    seed: Annotated[int, Field(ge=0)] = 0
    """Of everything."""
    scripts: dict[str, str] = Field(default_factory=dict)
    """Seats, or `all`, that follow a script instead of learning."""
    pack: bool = False
    """One process per site instead of one per service. Each service keeps its own address."""
    budget: Budget = Budget()
    play: Play = Play()
    rollout: Rollout = Rollout()
    learner: LearnerSettings = LearnerSettings()
    replay: Replay = Replay()
    partner_model: PartnerModel = PartnerModel()
    query_rule: QueryRule = QueryRule()
    psro: Psro = Psro()
    world_model: WorldModel = WorldModel()
    planning: Planning = Planning()
    evaluation: Evaluation = Evaluation()
    checkpoint: Checkpoint = Checkpoint()
    wire: Wire = Wire()
    link: LinkSettings = LinkSettings()
    metrics: Metrics = Metrics()

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not (self.play.episodes or self.rollout.episodes or self.budget.rounds == 0):
            raise ValueError("play.episodes and rollout.episodes are both 0, so nothing would be played")
        if self.replay.targets == "models" and not self.rollout.episodes:
            raise ValueError("replay.targets is 'models', but only rollouts have partner models")
        if self.rollout.episodes and self.rollout.start == "replay" and not self.play.episodes:
            raise ValueError("rollout.start is 'replay', which needs joint play: set play.episodes")
        planning = self.planning
        if (planning.warm_start or planning.concurrent or planning.search) and not self.world_model.updates:
            raise ValueError("planning needs a world model: set world_model.updates")
        if planning.search and self.learner.algorithm == "ppo" and self.learner.critic == "central":
            raise ValueError("planning.search needs the policy's own values: set learner.critic=own")
        if self.is_psro:
            if (self.budget.rounds or 0) > MAX_EPOCHS:
                raise ValueError(f"PSRO runs for at most {MAX_EPOCHS:,} epochs")
            if self.off_policy or self.play.episodes or not self.rollout.episodes:
                raise ValueError("PSRO trains PPO or IMPALA on rollout.episodes, with no play.episodes")
        elif planning.warm_start or planning.search or planning.concurrent > 1:
            raise ValueError("without PSRO the only kind of planning is planning.concurrent=1")
        elif planning.concurrent and (self.rollout.episodes or not self.play.episodes):
            raise ValueError("planning takes the place of rollout.episodes, and needs play.episodes")
        elif not (self.play.learn or self.models_partners):
            raise ValueError("play.learn is false, so the agents would have nothing to learn from")
        return self

    @property
    def off_policy(self) -> bool:
        return self.learner.algorithm in ("sac", "td3")

    @property
    def is_psro(self) -> bool:
        return self.psro.response_steps > 0

    @property
    def models_partners(self) -> bool:
        return (
            self.psro.partner_models
            if self.is_psro
            else bool(self.rollout.episodes or self.planning.concurrent)
        )

    def script(self, seat: str) -> str | None:
        return self.scripts.get(seat, self.scripts.get("all"))

    def initial(self, seat: str) -> str | None:
        """The script that a population of ours starts with."""
        return self.psro.initial if self.is_psro and not self.script(seat) else None

    def differences(self, other: "Experiment") -> list[str]:
        """Such as `seed is 1 and 2`."""
        mine, theirs = dotted(self.model_dump(mode="json")), dotted(other.model_dump(mode="json"))
        keys = (key for key in mine | theirs if mine.get(key) != theirs.get(key))
        return [f"{key} is {json.dumps(mine.get(key))} and {json.dumps(theirs.get(key))}" for key in keys]

    def model_settings(self) -> dict[str, Any]:
        """What a partner model is configured with."""
        model = self.partner_model
        return (
            model.model_dump(include=set(ModelSettings.model_fields))
            if model.kind == "network"
            else model.options
        )


def dotted(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat


class PlannerSettings(Section):
    world_model: WorldModel
    planning: Planning
    discount: float


class RunnerSettings(Section):
    """The part of an experiment that a runner needs."""

    wire: Wire
    replay: Replay | None
    shown: Literal["partner", "ego"]
    fit: bool
    probabilities: bool
    planner: PlannerSettings | None = None
