"""The batches that games, policies and learners exchange. Plain NumPy; the first axis is the row."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class View:
    """What one seat sees."""

    leaves: list[Array]
    """One array per leaf of the observation space; see `marlwire.spaces`."""
    mask: Array | None = None
    """Legal actions, bool [rows, choices]; only for a masked seat."""

    def __getitem__(self, index: Any) -> "View":
        return View([leaf[index] for leaf in self.leaves], None if self.mask is None else self.mask[index])

    def __len__(self) -> int:
        return len(self.leaves[0])

    @property
    def arrays(self) -> list[Array]:
        return self.leaves if self.mask is None else [*self.leaves, self.mask]

    def like(self, arrays: list[Array]) -> "View":
        """A view with this one's structure and other `arrays`."""
        return View(arrays) if self.mask is None else View(arrays[:-1], arrays[-1])

    def flat(self) -> "View":
        """With its first two axes, time and episode, as one."""
        return self.like([array.reshape(-1, *array.shape[2:]) for array in self.arrays])

    @staticmethod
    def combine(views: list["View"], how: Callable[[Any], Array]) -> "View":
        """Several views of one seat as one, by `np.stack` or `np.concatenate`."""
        return views[0].like([how(arrays) for arrays in zip(*(view.arrays for view in views), strict=True)])


@dataclass
class Frame:
    """Episodes after a reset or a step.

    A seat that acted and is no longer active has ended: by termination if `terminated`, and otherwise by
    truncation. Its view in that frame is its last observation. An episode is over when no seat is active.
    """

    views: list[View]
    active: Array
    """bool [rows, seats]: who acts next."""
    rewards: Array
    """float32 [rows, seats]"""
    terminated: Array
    """bool [rows, seats]"""
    metrics: dict[str, Array] = field(default_factory=dict)
    """The game's own figures, float32 [rows]; NaN where one does not apply. Evaluations report means."""
    states: Array | None = None
    """Saved states, which the environment service adds on request."""
    pictures: Array | None = None
    """uint8 [rows, height, width, 3], likewise."""


@dataclass
class Answer:
    """A policy's reply, one row per observation."""

    actions: Array
    probabilities: Array | None = None
    """float32 [rows, choices], for discrete actions."""
    values: Array | None = None
    memory: Array | None = None
    """A recurrent policy's next memory, float32 [rows, size]."""

    @staticmethod
    def join(answers: list["Answer"], rows: Array) -> "Answer":
        """Those `rows` of the answers laid end to end. What any of them lacks is left out."""
        joined: dict[str, Any] = {}
        for name in vars(answers[0]):
            parts = [getattr(answer, name) for answer in answers]
            joined[name] = None if any(part is None for part in parts) else np.concatenate(parts)[rows]
        return Answer(**joined)


@dataclass
class Experience:
    """T steps of B episodes, for the learner of one seat."""

    views: list[View]
    """Every seat's, [T + 1, B, ...]."""
    actions: list[Array]
    """Every seat's, [T, B, ...]."""
    active: Array
    """bool [T + 1, B, seats]; the other arrays mean something only where the seat was active."""
    rewards: Array
    """The learner's, float32 [T, B]."""
    terminated: Array
    """The learner's, bool [T, B]."""
    next_actions: list[Array] = field(default_factory=list)
    """For replayed transitions (T = 1): each partner's action at its next view, [B, ...], in seat order."""
    memory: Array | None = None
    """A recurrent learner's before the first step, float32 [B, size]."""


@dataclass
class History:
    """T steps of B episodes, with every seat's rewards: what a world model learns from and starts from."""

    views: list[View]
    """[T + 1, B, ...]"""
    actions: list[Array]
    """[T, B, ...]"""
    active: Array
    """bool [T + 1, B, seats]"""
    rewards: Array
    """float32 [T, B, seats]"""
    terminated: Array
    """bool [T, B, seats]"""

    def of(self, seat: int) -> Experience:
        return Experience(
            self.views, self.actions, self.active, self.rewards[..., seat], self.terminated[..., seat]
        )


@dataclass
class Lesson:
    """A real partner's answers, for its model."""

    view: View
    actions: Array
    probabilities: Array | None = None
