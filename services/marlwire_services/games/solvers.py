"""Meta-solvers: from a table of payoffs to a mixture for each seat.

Each solver proposes candidates. Which ones does not depend on the clock, unless time runs out.
The answer is the equilibrium of highest welfare among them, or else the one of least regret.
"""

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from marlwire.data import Array
from marlwire_services.games import lemke_howson
from marlwire_services.games.regret import deviations, expected, sum_regret

Solver = Literal["nash", "replicator", "uniform"]
EXACT = 1e-9
"""The regret that counts as none, with each seat's payoffs scaled to [0, 1]."""
TINY = {"nash": 1e-10, "replicator": 1e-4, "uniform": 0.0}
"""Weights under this share of the largest become 0."""
PIVOTS = 4096
"""How long to look for a better equilibrium than the first."""
REPLICATOR_STEPS = 4096


@dataclass(frozen=True)
class Solution:
    mixtures: list[Array]
    regret: float
    """SumRegret, in the payoffs' units."""
    solver: str
    """The solver that found these mixtures, which may not be the one asked for."""


def solve(payoffs: Array, solver: Solver, symmetric: bool, seconds: float) -> Solution:
    """`payoffs` is [n_0, n_1, ..., seats]. With `symmetric`, every seat gets the same mixture."""
    *sizes, seats = payoffs.shape
    if len(sizes) != seats or not payoffs.size or (symmetric and len(set(sizes)) > 1):
        raise ValueError(f"{payoffs.shape} is not the shape of a{' symmetric' * symmetric} game's payoffs")
    if not np.isfinite(payoffs).all():
        raise ValueError("the payoffs are not all finite")
    search = _Search(payoffs, symmetric, time.monotonic() + seconds)
    if solver == "nash" and seats == 2:
        _nash(search)
    elif solver != "uniform":
        _replicator(search)
    if solver == "uniform" or not search.found:
        search.offer([np.ones(size) for size in sizes], "uniform")
    return min(search.found, key=lambda found: found[0])[1]


class _Search:
    """The game without its units, and the candidates so far with their ranks."""

    def __init__(self, payoffs: Array, symmetric: bool, deadline: float) -> None:
        self.payoffs, self.symmetric, self.deadline = payoffs, symmetric, deadline
        cells = payoffs.reshape(-1, payoffs.shape[-1])
        spans = np.where(np.ptp(cells, axis=0) > 0, np.ptp(cells, axis=0), 1)
        # Rounding keeps a tie a tie at any scale.
        self.unit = ((payoffs - cells.min(axis=0)) / spans).round(12)
        self.stakes = spans / spans.max()
        self.found: list[tuple[tuple[float, float], Solution]] = []
        self.exact = False

    @property
    def late(self) -> bool:
        return time.monotonic() > self.deadline

    def offer(self, weights: list[Array], solver: Solver) -> None:
        if not all(each.max() > 0 for each in weights):
            return
        kept = [np.where(each > TINY[solver] * each.max(), each, 0.0) for each in weights]
        mixtures = [each / each.sum() for each in kept]
        regret, welfare = sum_regret(self.unit, mixtures), expected(self.unit, mixtures) @ self.stakes
        self.exact |= regret < EXACT
        rank = (max(regret, EXACT), -round(float(welfare), 9))
        self.found.append((rank, Solution(mixtures, sum_regret(self.payoffs, mixtures), solver)))


def _nash(search: _Search) -> None:
    _best_pure(search)
    for spent in _paths(search, PIVOTS // 4):
        if spent > PIVOTS:
            break
    if search.exact:
        return
    _replicator(search)  # Something to fall back on, since paths can be exponentially long.
    for doubling in range(1, 10):
        for _ in _paths(search, PIVOTS * 2**doubling // 4):
            if search.exact:
                return


def _best_pure(search: _Search) -> None:
    """Paths need not lead to every pure equilibrium, and these are cheap to list."""
    a, b = search.unit[..., 0], search.unit[..., 1]
    stable = (a == a.max(axis=0)) & (b == b.max(axis=1, keepdims=True))
    if search.symmetric:
        stable &= np.eye(len(a), dtype=bool)
    if stable.any():
        welfare = np.where(stable, (search.unit @ search.stakes).round(9), -1)
        cell = np.unravel_index(welfare.argmax(), a.shape)
        search.offer([np.eye(size)[index] for size, index in zip(a.shape, cell, strict=True)], "nash")


def _paths(search: _Search, pivots: int) -> Iterator[int]:
    """Follows the path from each label for at most `pivots`, and yields the pivots spent so far."""
    a, b = 1 + search.unit[..., 0], 1 + search.unit[..., 1]
    rows, columns = a.shape
    both = np.block([[np.zeros((rows, rows)), a], [b.T, np.zeros((columns, columns))]])
    matrix, spent = a if search.symmetric else both, 0
    for label in itertools.takewhile(lambda _: not search.late, range(len(matrix))):
        end, taken = lemke_howson.follow(matrix, label, pivots, search.deadline)
        if end is not None:
            search.offer([end, end] if search.symmetric else [end[:rows], end[rows:]], "nash")
        spent += taken
        yield spent


def _replicator(search: _Search) -> None:
    """d log x / dt = the deviation payoffs, from uniform. Offers the state and its recent time average.

    Each step takes its slope from a trial step ahead. Plain steps would spiral out of a cycle.
    """

    def moved(logits: list[Array], ahead: list[Array]) -> tuple[list[Array], list[Array]]:
        slopes = deviations(search.unit, ahead)
        if search.symmetric:
            slopes = [slopes[0]] * len(slopes)
        logits = [each + slope for each, slope in zip(logits, slopes, strict=True)]
        weights = [np.exp(each - each.max()) for each in logits]
        return logits, [each / each.sum() for each in weights]

    mixtures = [np.full(size, 1 / size) for size in search.unit.shape[:-1]]
    logits = totals = zeros = [np.zeros_like(mixture) for mixture in mixtures]
    for step in range(1, REPLICATOR_STEPS + 1):
        _, ahead = moved(logits, mixtures)
        logits, mixtures = moved(logits, ahead)
        totals = [total + each for total, each in zip(totals, ahead, strict=True)]
        late = search.late
        if late or step.bit_count() == 1:
            search.offer(mixtures, "replicator")
            search.offer(totals, "replicator")
            totals = zeros
        if late or search.exact:
            return
