"""What the team is paid, and what counts as a controlled grid."""

from collections.abc import Callable

import numpy as np

from marlwire.data import Array
from marlwire_envs.voltage.options import Options

BAND = 0.05
DIVERGENCE_PENALTY = 200.0


def _bowl(deviation: Array) -> Array:
    density = np.exp(-0.5 * (deviation / 0.1) ** 2) / (0.1 * np.sqrt(2 * np.pi))
    cost: Array = np.where(deviation > BAND, 2 * deviation - 0.095, 0.04 - 0.01 * density)
    return cost


# Each takes |v - 1|.
BARRIERS: dict[str, Callable[[Array], Array]] = {
    "l1": lambda deviation: deviation,
    "l2": lambda deviation: 2 * deviation**2,
    "bowl": _bowl,
    "courant_beltrami": lambda deviation: np.maximum(deviation - BAND, 0) ** 2,
}


def controlled(vm_pu: Array) -> Array:
    """bool [rows]: every bus is within 5% of its nominal voltage."""
    within: Array = (vm_pu.min(1) >= 1 - BAND) & (vm_pu.max(1) <= 1 + BAND)
    return within


def reward(options: Options, vm_pu: Array, q_mvar: Array, loss_mw: Array, lines: int) -> Array:
    """The shared reward [rows], from bus voltages, the PVs' reactive power and the total loss in `lines`."""
    deviation = np.abs(vm_pu - 1)
    cost: Array = BARRIERS[options.barrier](deviation).mean(1)
    if options.line_weight is None:
        cost += options.q_weight * np.abs(q_mvar).mean(1)
    else:
        cost += options.line_weight * loss_mw / max(lines, 1)
    cost += options.excursion_weight * np.maximum(deviation.max(1) - options.excursion_margin, 0)
    cost += options.loss_weight * loss_mw
    return -cost
