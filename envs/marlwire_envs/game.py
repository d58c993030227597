"""What the environment service needs from a game."""

from abc import ABC, abstractmethod

from marlwire.data import Array, Frame
from marlwire.errors import Refused
from marlwire.spec import GameSpec


class Batch(ABC):
    """Episodes side by side. `rows` are ascending indices into the batch; every result covers just those."""

    @abstractmethod
    def reset(self, rows: Array, seeds: Array) -> Frame:
        """Start an episode in each row. Its course depends on its uint64 seed and the actions alone."""

    @abstractmethod
    def step(self, rows: Array, actions: list[Array]) -> Frame:
        """Advance unfinished episodes. `actions` has an array per seat; inactive seats' are filler."""

    def save(self, rows: Array) -> Array:
        """float64 [rows, size]: all that `restore` needs, in any batch of this game."""
        raise Refused("this game cannot save its state")

    def restore(self, rows: Array, states: Array) -> Frame:
        """Continue from saved states of unfinished episodes."""
        raise Refused("this game cannot restore a state")

    def draw(self, rows: Array) -> Array | None:
        """Pictures of the episodes as they stand, uint8 [rows, height, width, 3]; None if it has none."""
        return None

    def close(self) -> None:  # noqa: B027
        """Free what the episodes hold."""


class Game(ABC):
    spec: GameSpec

    @abstractmethod
    def batch(self, size: int, held_out: bool) -> Batch:
        """Room for `size` episodes. With `held_out`, a game built on data draws from its evaluation part."""
