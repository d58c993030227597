"""Settings of the learners, the partner model and the world model."""

from typing import Annotated, Literal, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
Width = Annotated[int, Field(ge=1, le=16_384)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True, use_attribute_docstrings=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_write_it(cls, value: object, info: ValidationInfo) -> object:
        """A choice may be in any letter case; `yes` is not the number 1."""
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and kind is not bool:
            raise ValueError(f"it is not a switch, so it cannot be {value}")
        return value.lower() if isinstance(value, str) and get_origin(kind) is Literal else value


class Descent(Section):
    device: str = "cpu"
    """Where torch keeps the networks, such as `cuda`."""
    optimizer: Literal["adam", "rmsprop"] = "adam"
    """The optimiser of every network."""
    learning_rate: Positive = 3e-3
    """Its step size."""
    max_gradient: Positive | None = 1.0
    """A gradient with a larger norm is scaled down to this; null for no limit."""


class NetworkSettings(Descent):
    hidden: list[Width] = [64, 64]
    """Widths of the hidden layers."""
    initial_std: Positive = 0.5
    """Deviation of continuous actions at the start, where their bounds are -1 and 1."""


class LearnerSettings(NetworkSettings):
    algorithm: Literal["ppo", "sac", "td3", "impala"] = "ppo"
    """SAC and TD3 have a central critic, and IMPALA a value head on the actor."""
    critic: Literal["central", "own"] = "central"
    """PPO: a network that sees every seat's observation, or a value head on the actor."""
    recurrent: bool = True
    """IMPALA: whether the actor has an LSTM."""
    value_weight: Positive = 1.0
    """PPO, IMPALA: of the value loss."""
    anneal: bool = True
    """Lower the step size linearly to 0 over the budget."""
    discount: Annotated[float, Field(ge=0, lt=1)] = 0.95
    """Of future rewards."""
    entropy: NonNegative = 0.01
    """Weight of the entropy bonus; for SAC its first value; for TD3 on discrete actions only."""
    epochs: Count = 4
    """PPO, IMPALA: passes over a round's steps."""
    minibatches: Count = 4
    """PPO, IMPALA: updates per pass."""
    clip: Positive = 0.2
    """PPO: how far the probability ratio may move from 1."""
    gae_lambda: Share = 0.8
    """PPO, IMPALA: of the advantage estimate or the trace."""
    batch: Count = 256
    """SAC, TD3: transitions per update."""
    target_rate: Share = 0.01
    """SAC, TD3: how fast the target networks follow."""
    target_entropy: Share = 0.3
    """SAC: the entropy that the temperature aims for, as a share of the largest; continuous: -1 an axis."""
    critics: Annotated[int, Field(ge=1, le=10)] = 2
    """SAC, TD3: the target is the least of this many. DDPG has 1."""
    policy_delay: Count = 1
    """SAC, TD3: critic updates per actor update."""
    target_noise: NonNegative = 0.2
    """TD3: smoothing of continuous target actions. DDPG has 0."""

    def step_size(self, progress: float) -> float:
        return self.learning_rate * (1 - progress if self.anneal else 1)


class ModelSettings(NetworkSettings):
    window: Count = 1024
    """The newest answers that a model keeps."""
    half_life: Positive = 256
    """An answer is drawn half as often for every this many newer ones."""
    updates: Count = 20
    """Gradient steps per lesson."""
    batch: Count = 128
    """Answers per gradient step."""


class WorldModelSettings(Descent):
    width: Annotated[int, Field(ge=8, le=16_384)] = 256
    """Of the hidden layers."""
    memory: Width = 64
    """Of the GRU."""
    tiles: Annotated[int, Field(ge=2, le=4096)] = 16
    """How many different tiles of a picture it tells apart."""
    sample: bool = True
    """Whether cells and terminations are drawn. Otherwise the likeliest is taken, as in the paper."""
    balance: Share = 0.0
    """A class weighs its frequency to the minus this power in the loss."""
    reward_weight: Positive = 1.0
    """Of the reward's squared error in the loss."""
