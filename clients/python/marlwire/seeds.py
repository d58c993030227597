"""Seeds that follow from the run's seed and from what they are for, never from the order of events."""

import hashlib


def derive(seed: int, *use: int | str) -> int:
    """32 bits, and never 0, so that a seed always takes the same room on the wire."""
    digest = hashlib.blake2b(repr((seed, *use)).encode(), digest_size=4).digest()
    return int.from_bytes(digest, "little") or 1
