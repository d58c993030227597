"""Value targets."""

import numpy as np

from marlwire.data import Array


def advantages(
    rewards: Array, values: Array, terminated: Array, active: Array, discount: float, gae_lambda: float
) -> Array:
    """Generalised advantage estimates [T, B] (Schulman et al., 2016).

    `values` and `active` are [T + 1, B]. A termination is worth nothing afterwards; a truncation, and the
    end of the window, are worth the value of the observation that follows.
    """
    errors: Array = rewards + discount * values[1:] * ~terminated - values[:-1]
    carry = np.float32(discount * gae_lambda) * active[1:]
    for t in reversed(range(len(errors) - 1)):
        errors[t] += carry[t] * errors[t + 1]
    return errors


def vtrace(
    rewards: Array,
    values: Array,
    ratios: Array,
    terminated: Array,
    active: Array,
    discount: float,
    trace_lambda: float,
) -> tuple[Array, Array]:
    """V-trace's value targets and policy-gradient advantages, each [T, B] (Espeholt et al., 2018).

    `ratios` are the learner's probabilities over the behaviour's; both clips are 1. The rest is as above.
    """
    rho, discounts = np.minimum(ratios, 1), np.float32(discount) * ~terminated
    errors = rewards + discounts * values[1:] - values[:-1]
    corrections, ahead = np.zeros_like(values), discounts * active[1:]
    for t in reversed(range(len(errors))):
        corrections[t] = rho[t] * (errors[t] + trace_lambda * ahead[t] * corrections[t + 1])
    return values[:-1] + corrections[:-1], rho * (errors + trace_lambda * ahead * corrections[1:])
