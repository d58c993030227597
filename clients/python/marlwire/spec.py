"""What a game declares about itself and its seats."""

from dataclasses import dataclass, field
from typing import Any

from gymnasium import Space

from marlwire.data import Array


@dataclass(frozen=True)
class Entities:
    """`count` interchangeable things of `width` numbers each, from index `start` of a flat observation.

    The numbers are offsets from the observer, so their norm is a distance.
    `partners` says that the things are the other seats, in seat order.
    """

    start: int
    count: int
    width: int
    partners: bool = False


@dataclass(frozen=True)
class Seat:
    """One player's place in a game."""

    name: str
    observation_space: Space[Any]
    action_space: Space[Any]
    masked: bool = False
    """Whether an action mask comes with every observation."""
    entities: tuple[Entities, ...] = ()
    features: dict[str, int] = field(default_factory=dict)
    """Indices of named numbers in a flat observation, for scripted agents."""


@dataclass(frozen=True)
class GameSpec:
    """A simultaneous-move game."""

    seats: tuple[Seat, ...]
    saves_state: bool = False
    reference: dict[str, float] = field(default_factory=dict)
    """Figures to show before training, such as the result with no control."""
    symmetric: bool = False
    """Whether a policy plays every seat alike, so that the seats can share a population."""
    payoffs: Array | None = field(default=None, compare=False)
    """For a matrix game: float64 [actions of seat 0, actions of seat 1, ..., seats]."""

    @property
    def names(self) -> list[str]:
        return [seat.name for seat in self.seats]
