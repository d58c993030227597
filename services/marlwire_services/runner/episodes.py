"""The real steps that a site remembers for its world model."""

from collections.abc import Sequence

import numpy as np

from marlwire.data import Array, History
from marlwire.errors import Refused
from marlwire_services.runner.experience import columns, from_columns

MAX_BYTES = 2**29


class Episodes:
    """The newest frames, each with the step taken from it. Stretches of episodes lie end to end."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.layout: History | None = None
        self.columns: list[Array] = []
        """Those of a history, then the profile of members that played, and whether a stretch goes on."""

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def add(self, history: History, profiles: Array, chosen: Array) -> None:
        """Keeps the `chosen` episodes. `profiles` is [episodes, seats]."""
        goes_on = history.active.any(2) & chosen
        goes_on[-1] = False
        episodes, frames = np.nonzero((goes_on | np.roll(goes_on, 1, axis=0)).T)
        if not len(frames):
            return
        new = [array[np.minimum(frames, len(array) - 1), episodes] for array in columns(history)]
        new += [profiles[episodes], goes_on[frames, episodes]]
        self.layout = from_columns(history, [array[:0] for array in columns(history)])
        old = self.columns or [array[:0] for array in new]
        kept = min(self.capacity, MAX_BYTES // sum(array[0].nbytes for array in new))
        self.columns = [np.concatenate(pair)[-kept:] for pair in zip(old, new, strict=True)]

    def of(self, profile: Sequence[int]) -> Array:
        """Which frames have a step in which those members played."""
        frames: Array = self.columns[-1] & (self.columns[-2] == profile).all(1)
        return frames

    def newest(self, steps: int) -> Array:
        frames: Array = self.columns[-1] & (self.columns[-1][::-1].cumsum()[::-1] <= steps)
        return frames

    def sequences(
        self, count: int, steps: int, rng: np.random.Generator, among: Array | None = None
    ) -> History:
        """To learn from, of the frames `among` if given. Where a stretch ends, the next one follows."""
        usable = self.columns[-1] if among is None else among
        frames = (rng.choice(np.flatnonzero(usable), count) + np.arange(steps + 1)[:, None]) % len(self)
        return self._history(frames, usable[frames])

    def starts(self, count: int, steps: int, newest: int | None, rng: np.random.Generator) -> History:
        """Histories that end among the `newest` frames, or with None at the first frame of a stretch."""
        if not len(self):
            raise Refused("the site has seen no real step to plan from")
        goes_on = self.columns[-1]
        ends = np.flatnonzero(goes_on & ~np.roll(goes_on, 1) if newest is None else self.newest(newest))
        frames = (rng.choice(ends, count) + np.arange(-steps, 1)[:, None]) % len(self)
        return self._history(frames, np.logical_and.accumulate(goes_on[frames][::-1])[::-1])

    def _history(self, frames: Array, live: Array) -> History:
        assert self.layout
        whole = from_columns(self.layout, [column[frames] for column in self.columns[:-2]])
        actions, active = [a[:-1] for a in whole.actions], whole.active & live[..., None]
        return History(whole.views, actions, active, whole.rewards[:-1], whole.terminated[:-1])
