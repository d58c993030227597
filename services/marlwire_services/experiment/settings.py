"""Every setting of an experiment. The docstrings are the reference that `marlwire list --settings` prints."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from marlwire_services.learning.settings import (
    Count,
    LearnerSettings,
    ModelSettings,
    Positive,
    Section,
    Share,
)

MAX_EPISODES = 2**20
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

    @model_validator(mode="after")
    def _ends(self) -> Self:
        if all(limit is None for limit in vars(self).values()):
            raise ValueError("set at least one limit")
        return self


class Play(Section):
    episodes: Episodes = 0
    """Joint episodes that the hub plays side by side each round, with every real agent."""
    steps: Steps = 25
    """Steps of each per round."""
    start: Literal["continue", "reset"] = "continue"
    """Whether an unfinished episode goes on in the next round."""


class Rollout(Section):
    episodes: Episodes = 0
    """M: rollouts that each site plays side by side each round, in its own replica of the game."""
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


class Evaluation(Section):
    every: Count = 10
    """Rounds between evaluations. There is always one after the last."""
    episodes: Annotated[int, Field(ge=1, le=MAX_EPISODES)] = 64
    """Whole joint episodes in each."""
    greedy: bool = True
    """Whether policies give their best action instead of drawing one."""
    max_steps: Steps = 10_000
    """Where an episode that has not ended is cut off."""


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
    evaluation: Evaluation = Evaluation()
    wire: Wire = Wire()

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not (self.play.episodes or self.rollout.episodes or self.budget.rounds == 0):
            raise ValueError("play.episodes and rollout.episodes are both 0, so nothing would be played")
        if self.replay.targets == "models" and not self.rollout.episodes:
            raise ValueError("replay.targets is 'models', but only rollouts have partner models")
        if self.rollout.episodes and self.rollout.start == "replay" and not self.play.episodes:
            raise ValueError("rollout.start is 'replay', which needs joint play: set play.episodes")
        return self

    @property
    def off_policy(self) -> bool:
        return self.learner.algorithm != "ppo"

    def model_settings(self) -> dict[str, Any]:
        """What a partner model is configured with."""
        model = self.partner_model
        return (
            model.model_dump(include=set(ModelSettings.model_fields))
            if model.kind == "network"
            else model.options
        )


class RunnerSettings(Section):
    """The part of an experiment that a runner needs."""

    wire: Wire
    replay: Replay | None
    shown: Literal["partner", "ego"]
    fit: bool
    probabilities: bool
