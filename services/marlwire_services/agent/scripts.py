"""Agents that follow a rule."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from gymnasium.spaces import Box

from marlwire import spaces
from marlwire.agent import Agent, Query, Setup
from marlwire.data import Answer, Array
from marlwire.errors import BadInput, unknown
from marlwire_services.agent.harvest_scripts import Gather, Sustainable, Tagger
from marlwire_services.agent.scissors_scripts import Paper, Rock, Scissors


class Script(Agent):
    def configure(self, setup: Setup) -> None:
        self.seat, self.space = setup.seat, setup.seat.action_space


class Random(Script):
    """Uniform over the legal actions, even when asked for its best; normal along an unbounded axis."""

    def act(self, query: Query) -> Answer:
        space, counts, rng = self.space, spaces.choices(self.space), np.random.default_rng(query.seed)
        if isinstance(space, Box):
            shape, bounded = (len(query), *space.shape), space.bounded_below & space.bounded_above
            uniform = rng.uniform(np.where(bounded, space.low, 0), np.where(bounded, space.high, 0), shape)
            actions = np.where(bounded, uniform, rng.normal(size=shape)).clip(space.low, space.high)
            return Answer(actions.astype(space.dtype))
        mask = np.ones((len(query), sum(counts))) if query.mask is None else query.mask
        parts = np.split(mask, spaces.starts(counts)[1:], axis=1)
        indices = np.stack([(part * (1 + rng.random(part.shape))).argmax(1) for part in parts], axis=1)
        shares = np.hstack([part / part.sum(1, keepdims=True) for part in parts]).astype(np.float32)
        return Answer(spaces.from_indices(space, indices), shares if query.details else None)


class Idle(Script):
    """Zero, or the first option: on a feeder, no control."""

    def act(self, query: Query) -> Array:
        return spaces.blank(self.space, len(query))


class VoltageControl(Script):
    """Sees the voltage at its own bus, and remembers its last action."""

    memory_size = 1

    def configure(self, setup: Setup) -> None:
        super().configure(setup)
        if "voltage" not in self.seat.features or not isinstance(self.space, Box):
            raise BadInput(f"the script {self.name.lower()!r} needs a voltage game")
        self.limit = self.space.high

    def act(self, query: Query) -> Answer:
        assert query.memory is not None
        excess = query.observations[:, [self.seat.features["voltage"]]] - 1
        actions = self.control(excess, query.memory).astype(np.float32).clip(-self.limit, self.limit)
        return Answer(actions, memory=actions)

    @abstractmethod
    def control(self, excess: Array, last: Array) -> Array: ...


class Droop(VoltageControl):
    """Moves a quarter of the way to -gain x (v - 1); undamped, it would oscillate."""

    def __init__(self, gain: float = 20.0) -> None:
        self.gain = gain

    def control(self, excess: Array, last: Array) -> Array:
        action: Array = last + 0.25 * (np.clip(-self.gain * excess, -self.limit, self.limit) - last)
        return action


class Integrator(VoltageControl):
    """Integrates what lies beyond a dead band around 1 p.u., and leaks 5% a step."""

    def __init__(self, gain: float = 5.0, band: float = 0.03) -> None:
        self.gain, self.band = gain, band

    def control(self, excess: Array, last: Array) -> Array:
        action: Array = 0.95 * last - self.gain * (excess - excess.clip(-self.band, self.band))
        return action


SCRIPTS: dict[str, Callable[..., Agent]] = {
    "random": Random,
    "idle": Idle,
    "droop": Droop,
    "integrator": Integrator,
    "gather": Gather,
    "tagger": Tagger,
    "sustainable": Sustainable,
    "rock": Rock,
    "paper": Paper,
    "scissors": Scissors,
}


def named(script: str) -> Agent:
    """A name, then any of its numbers: `droop:GAIN`, `integrator:GAIN:BAND` and `sustainable:SPARE`."""
    name, *numbers = str(script).split(":")
    if name not in SCRIPTS:
        raise unknown("script", name, SCRIPTS)
    try:
        return SCRIPTS[name](*map(float, numbers))
    except (TypeError, ValueError):
        forms = "droop:GAIN, integrator:GAIN:BAND and sustainable:SPARE"
        raise BadInput(f"the script {script!r} has wrong numbers; the forms with any are {forms}") from None
