"""Played steps as a history, and as a learner's experience."""

from typing import TypeVar

import numpy as np

from marlwire.data import Array, Experience, Frame, History, View

Steps = TypeVar("Steps", Experience, History)


def record(first: Frame, steps: list[tuple[list[Array], Frame]]) -> History:
    frames = [first, *(frame for _, frame in steps)]
    actions = [np.stack(chosen) for chosen in zip(*(actions for actions, _ in steps), strict=True)]
    return History(
        [View.combine(list(seen), np.stack) for seen in zip(*(f.views for f in frames), strict=True)],
        actions,
        np.stack([frame.active for frame in frames]),
        np.stack([frame.rewards for frame in frames])[1:],
        np.stack([frame.terminated for frame in frames])[1:],
    )


def columns(steps: Experience | History) -> list[Array]:
    """Every array that has time as its first axis and the episode as its second."""
    seen = [array for view in steps.views for array in view.arrays]
    return [*seen, *steps.actions, steps.active, steps.rewards, steps.terminated]


def from_columns(like: Steps, arrays: list[Array]) -> Steps:
    rest = iter(arrays)
    views = [view.like([next(rest) for _ in view.arrays]) for view in like.views]
    return type(like)(views, [next(rest) for _ in like.actions], next(rest), next(rest), next(rest))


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
    whole = from_columns(parts[0], [np.concatenate(arrays, axis=1) for arrays in zip(*padded, strict=True)])
    if memories := [part.memory for part in parts if part.memory is not None]:
        whole.memory = np.concatenate(memories)
    return whole
