"""Control of the global random generators, which other people's games draw from."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.random import mtrand

_lock = threading.RLock()
_game_bits = np.random.MT19937(0)


@contextmanager
def global_generators() -> Iterator[None]:
    """Lend `random` and `numpy.random` to the games of one thread, and put them back as they were."""
    with _lock:
        state, bits = random.getstate(), mtrand.get_bit_generator()
        mtrand.set_bit_generator(_game_bits)
        try:
            yield
        finally:
            random.setstate(state)
            mtrand.set_bit_generator(bits)


def seed_globals(seed: int, step: int = 0) -> None:
    """Reseeding before each call keeps rows apart for much less than saving each row's generators."""
    mixed = hash((seed, step))  # the same in every process, for integers
    random.seed(mixed)
    np.random.seed(mixed % 2**32)
