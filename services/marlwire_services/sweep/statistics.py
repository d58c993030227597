"""The measures that a sweep reports."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import stats

from marlwire.data import Array
from marlwire_services.experiment.settings import IN_A_ROW


def first_reached(values: Sequence[float], target: float) -> int | None:
    """The first of three evaluations in a row that meet the target."""
    windows = range(len(values) - IN_A_ROW + 1)
    return next((i for i in windows if all(value >= target for value in values[i : i + IN_A_ROW])), None)


def half_interval(values: Sequence[float]) -> float:
    """Half the width of the mean's 95% Student interval; NaN for one value."""
    if len(values) < 2:
        return math.nan
    return float(stats.t.ppf(0.975, len(values) - 1) * np.std(values, ddof=1) / math.sqrt(len(values)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted for all being tested together (Holm, 1979)."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return [float(p) for p in np.minimum(adjusted, 1)[order.argsort()]]


def win_rate(returns: Array, rival: Array) -> float:
    """The share of paired episodes with the higher return; a tie counts half."""
    return float((np.sign(returns - rival).mean() + 1) / 2)


def settled(values: Sequence[float], goal: float) -> int | None:
    """The first evaluation from which no value is over the goal."""
    return next((i for i in range(len(values)) if max(values[i:]) <= goal), None)
