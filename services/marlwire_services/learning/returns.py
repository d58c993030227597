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
