"""What mixed strategies earn. `payoffs` is [n_0, n_1, ..., seats], and `mixtures[i]` is [n_i]."""

from collections.abc import Sequence

import numpy as np

from marlwire.data import Array


def deviations(payoffs: Array, mixtures: Sequence[Array]) -> list[Array]:
    """Each seat's expected payoff for each of its pure strategies, against the others' mixtures."""
    values = []
    for seat in range(len(mixtures)):
        table = payoffs[..., seat]
        for mixture in reversed(mixtures[seat + 1 :]):
            table = table @ mixture
        for mixture in mixtures[:seat]:
            table = (mixture @ table.reshape(len(mixture), -1)).reshape(table.shape[1:])
        values.append(table)
    return values


def expected(payoffs: Array, mixtures: Sequence[Array]) -> Array:
    """Each seat's expected payoff, [seats]."""
    return np.array([v @ mixture for v, mixture in zip(deviations(payoffs, mixtures), mixtures, strict=True)])


def sum_regret(payoffs: Array, mixtures: Sequence[Array]) -> float:
    """What each seat gains by its best deviation, summed. It is 0 exactly at a Nash equilibrium."""
    pairs = zip(deviations(payoffs, mixtures), mixtures, strict=True)
    return float(sum((values.max() - values) @ mixture for values, mixture in pairs))
