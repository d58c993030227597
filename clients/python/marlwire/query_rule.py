"""The class that a user's query rule extends."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field


@dataclass
class Pair:
    """What a site knows about its model of one partner."""

    ego: str
    partner: str
    error: float = math.inf
    """The latest measurement, from 0 to 1; infinite before the first."""
    probes: list[int] = field(default_factory=list)
    """How many states each of this round's passes has asked about so far."""


class QueryRule(ABC):
    """Decides when a site asks its real partners. The orchestrator makes one per site."""

    @abstractmethod
    def probes(self, pair: Pair) -> int:
        """How many states to ask about next. Called again after each pass of a round, until it gives 0."""

    @abstractmethod
    def horizon(self, k: int, pair: Pair, pairs: list[Pair]) -> int:
        """n_j, from 0 to k: how many first steps the model plays. `pairs` are all of the site's."""
