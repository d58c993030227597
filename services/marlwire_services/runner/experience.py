"""Played steps as a learner's experience."""

import numpy as np

from marlwire.data import Array, Experience, Frame, View


class Recording:
    def __init__(self, first: Frame, steps: list[tuple[list[Array], Frame]]) -> None:
        frames = [first, *(frame for _, frame in steps)]
        self.views = [
            View.combine(list(seen), np.stack) for seen in zip(*(f.views for f in frames), strict=True)
        ]
        self.actions = [np.stack(chosen) for chosen in zip(*(actions for actions, _ in steps), strict=True)]
        self.active = np.stack([frame.active for frame in frames])
        self.rewards = np.stack([frame.rewards for frame in frames[1:]])
        self.terminated = np.stack([frame.terminated for frame in frames[1:]])
        states = [frame.states for frame in frames[:-1] if frame.states is not None]
        self.states = np.stack(states) if states else None

    def of(self, seat: int) -> Experience:
        return Experience(
            self.views, self.actions, self.active, self.rewards[..., seat], self.terminated[..., seat]
        )


def columns(experience: Experience) -> list[Array]:
    """Every array that has time as its first axis and the episode as its second."""
    seen = [array for view in experience.views for array in view.arrays]
    return [*seen, *experience.actions, experience.active, experience.rewards, experience.terminated]


def from_columns(like: Experience, arrays: list[Array]) -> Experience:
    rest = iter(arrays)
    views = [view.like([next(rest) for _ in view.arrays]) for view in like.views]
    return Experience(views, [next(rest) for _ in like.actions], next(rest), next(rest), next(rest))


def side_by_side(parts: list[Experience]) -> Experience:
    """One experience, in which the episodes of a shorter part are truncated where that part ends."""
    if len(parts) == 1:
        return parts[0]
    steps, padded = max(len(part.rewards) for part in parts), []
    for part in parts:
        extra = steps - len(part.rewards)
        longer = from_columns(
            part, [np.concatenate([a, a[-1:].repeat(extra, axis=0)]) for a in columns(part)]
        )
        if extra:
            longer.active[len(part.rewards) :] = False
        padded.append(columns(longer))
    return from_columns(parts[0], [np.concatenate(arrays, axis=1) for arrays in zip(*padded, strict=True)])
