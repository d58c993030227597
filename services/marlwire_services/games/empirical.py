"""A game estimated from episodes. A profile names, for each seat, a member of that seat's population."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from marlwire.data import Array

Profile = tuple[int, ...]


class EmpiricalGame:
    """In a symmetric game the seats share one population, and a profile stands for all its permutations."""

    def __init__(self, seats: int, symmetric: bool) -> None:
        self.seats, self.symmetric = seats, symmetric
        self.samples: dict[Profile, Array] = {}
        """Returns [episodes, seats], by the profile as it was played."""
        self._played: dict[Profile, Profile] = {}
        self._means: dict[Profile, Array] = {}

    def add(self, profile: Profile, returns: Array) -> None:
        """`returns` is [episodes, seats]. A cell is simulated once."""
        profile, returns = tuple(map(int, profile)), np.array(returns, dtype=np.float64)
        if len(profile) != self.seats or returns.shape[1:] != (self.seats,) or not len(returns):
            raise ValueError(f"{profile} with returns {returns.shape} does not fit {self.seats} seats")
        if not np.isfinite(returns).all():
            raise ValueError(f"the returns of {profile} are not all finite")
        if self._cell(profile) in self._played:
            raise ValueError(f"{profile} has been simulated already")
        self.samples[profile], self._played[self._cell(profile)] = returns, profile

    def missing(self, sizes: Sequence[int]) -> list[Profile]:
        """The cells still to simulate for populations of these sizes."""
        cells = dict.fromkeys(map(self._cell, itertools.product(*map(range, sizes))))
        return [cell for cell in cells if cell not in self._played]

    def payoffs(self, sizes: Sequence[int]) -> Array:
        """Mean returns, [*sizes, seats]."""
        if missing := self.missing(sizes):
            raise ValueError(f"{missing[0]} has not been simulated")
        profiles = list(itertools.product(*map(range, sizes)))
        self._means |= {profile: self._mean(profile) for profile in profiles if profile not in self._means}
        return np.array([self._means[profile] for profile in profiles]).reshape(*sizes, self.seats)

    def _mean(self, profile: Profile) -> Array:
        played = self._played[self._cell(profile)]
        means: Array = self.samples[played].mean(axis=0)
        if self.symmetric:
            same = np.equal.outer(profile, played)
            means = (same * means).sum(axis=1) / same.sum(axis=1)
        return means

    def rows(self, profiles: Iterable[Profile] | None = None) -> list[dict[str, Any]]:
        """A row per episode of those played profiles, or of all: `member_0, ..., return_0, ...`."""
        return [
            {f"member_{seat}": member for seat, member in enumerate(profile)}
            | {f"return_{seat}": value for seat, value in enumerate(episode)}
            for profile in (self.samples if profiles is None else profiles)
            for episode in self.samples[profile].tolist()
        ]

    @classmethod
    def from_rows(cls, rows: Iterable[Mapping[str, Any]], seats: int, symmetric: bool) -> Self:
        episodes: dict[Profile, list[list[float]]] = {}
        for row in rows:
            profile = tuple(int(row[f"member_{seat}"]) for seat in range(seats))
            episodes.setdefault(profile, []).append([float(row[f"return_{seat}"]) for seat in range(seats)])
        game = cls(seats, symmetric)
        for profile, returns in episodes.items():
            game.add(profile, np.array(returns))
        return game

    def _cell(self, profile: Profile) -> Profile:
        return tuple(sorted(profile)) if self.symmetric else profile
