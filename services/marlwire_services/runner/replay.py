"""A site's replay buffer: the newest transitions in which its seat acted, joint and rolled out alike."""

from typing import Any

import numpy as np

from marlwire.data import Array, Experience
from marlwire.errors import Refused
from marlwire_services.runner.experience import columns, from_columns


class ReplayBuffer:
    def __init__(self, capacity: int, seat: int) -> None:
        self.capacity, self.seat = capacity, seat
        self.added = 0
        self.columns: list[Array] = []
        self.states: Array | None = None

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, experience: Experience, states: Array | None) -> None:
        steps, episodes = (
            index[-self.capacity :] for index in np.nonzero(experience.active[:-1, :, self.seat])
        )
        # Views and `active` are one longer than the rest, and keep the step after as well.
        times = [
            steps + np.arange(1 + len(a) - len(experience.rewards))[:, None] for a in columns(experience)
        ]
        new = [array[time, episodes] for array, time in zip(columns(experience), times, strict=True)]
        self._store(experience, new, None if states is None else states[steps, episodes])

    def _store(self, like: Experience, new: list[Array], states: Array | None) -> None:
        if not self.columns:
            self.layout = from_columns(like, [array[:, :0].copy() for array in new])
            self.columns = [np.zeros((len(a), self.capacity, *a.shape[2:]), a.dtype) for a in new]
            self.states = None if states is None else np.zeros((self.capacity, states.shape[1]))
        slots = (self.added + np.arange(new[0].shape[1])) % self.capacity
        for column, values in zip(self.columns, new, strict=True):
            column[:, slots] = values
        if self.states is not None and states is not None:
            self.states[slots] = states
        self.added += len(slots)

    def state(self) -> dict[str, Any]:
        used = len(self)
        states = None if self.states is None else self.states[:used]
        held = from_columns(self.layout, [c[:, :used] for c in self.columns]) if self.columns else None
        return {"added": self.added, "held": held, "states": states}

    def load(self, added: int, held: Experience | None, states: Array | None) -> None:
        if held is not None:
            self._store(held, columns(held), states)
        self.added = added

    def sample(self, count: int, rng: np.random.Generator) -> Experience:
        slots = rng.integers(len(self), size=count)
        return from_columns(self.layout, [column.take(slots, axis=1) for column in self.columns])

    def sample_states(self, count: int, rng: np.random.Generator) -> Array:
        if self.states is None or not len(self):
            raise Refused("the replay buffer holds no state to start from")
        return self.states[rng.integers(len(self), size=count)]
