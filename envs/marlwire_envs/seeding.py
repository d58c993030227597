"""Random numbers for a whole batch at once, each row from its own seed."""

import numpy as np

from marlwire.data import Array


def uniform(seeds: Array, count: int, first: Array | int = 0) -> Array:
    """Draws `first` to `first + count` of each seed's SplitMix64 stream: float64 [rows, count] in [0, 1)."""
    position = np.asarray(first, np.uint64).reshape(-1, 1) + np.arange(1, count + 1, dtype=np.uint64)
    bits: Array = seeds.astype(np.uint64)[:, None] + position * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    draws: Array = ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53
    return draws
