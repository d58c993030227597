"""The class that a user's agent or partner model extends."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any

from marlwire import spaces
from marlwire.data import Answer, Array, Experience, Lesson, View
from marlwire.seeds import derive
from marlwire.spec import Seat


@dataclass(frozen=True)
class Setup:
    """Where an agent sits. A partner model's game has one seat: what it is shown and what it predicts."""

    seats: tuple[Seat, ...]
    index: int
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def seat(self) -> Seat:
        return self.seats[self.index]


@dataclass
class Query:
    """A batch of observations to act on."""

    view: View
    seed: int = 0
    """The source of all randomness in the answer."""
    greedy: bool = False
    """Asks for the best action, with no exploration."""
    details: bool = False
    """Asks for probabilities and values too. An agent is free not to give them."""
    memory: Array | None = None
    """A recurrent agent's memory, float32 [rows, memory_size]; zeros at the start of an episode."""
    seat: Seat | None = None

    @property
    def observations(self) -> Any:
        """An array with a row per query, or a dict or tuple of such arrays."""
        if self.seat is None:
            return self.view.leaves[0] if len(self.view.leaves) == 1 else tuple(self.view.leaves)
        return spaces.nest(self.seat.observation_space, iter(self.view.leaves))

    @property
    def mask(self) -> Array | None:
        return self.view.mask

    def __len__(self) -> int:
        return len(self.view)

    def part(self, rows: Any, number: int) -> "Query":
        """Some rows, with a seed of their own for each `number`."""
        memory = None if self.memory is None else self.memory[rows]
        return replace(self, view=self.view[rows], memory=memory, seed=derive(self.seed, number))


class Agent(ABC):
    """Only `act` is required. The methods that a class overrides are the abilities that it announces."""

    version = "0"
    honours_seeds = True
    """Whether one query always gets one answer."""
    memory_size = 0

    @property
    def name(self) -> str:
        return type(self).__name__

    def configure(self, setup: Setup) -> None:  # noqa: B027
        """Start afresh in a seat. Raise an exception to refuse the game."""

    @abstractmethod
    def act(self, query: Query) -> Array | Answer:
        """One action per row. Must not change the agent; it may be called from several threads."""

    def learn(self, experience: Experience, progress: float) -> dict[str, float]:
        """Improve from play, and return figures to log. `progress` runs from 0 to 1 over the run."""
        raise NotImplementedError

    def fit(self, lesson: Lesson) -> None:
        """A partner model's way to learn: imitate these answers."""
        raise NotImplementedError

    def snapshot(self) -> "Agent":
        """The policy as it is now, which later learning leaves unchanged."""
        return copy.deepcopy(self)

    def save(self) -> bytes:
        raise NotImplementedError

    def restore(self, data: bytes) -> None:
        """Take on what `save` returned, here or in a snapshot."""
        raise NotImplementedError


def overrides(agent: Agent, method: str) -> bool:
    return getattr(type(agent), method) is not getattr(Agent, method)
