"""A caller's bytes on network links, second by second."""

import math
import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Callable

from marlwire.v1 import meter_pb2

SENT, RECEIVED = 0, 1
FRAMING_BYTES = (63, 62)
"""What gRPC and HTTP/2 add to a call, in each direction."""
KEPT_ENTRIES = 2**14


class Timeline:
    """Keeps the latest `KEPT_ENTRIES` pairs of a second of the wall clock and a callee's site."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._entries: OrderedDict[tuple[int, str], list[int]] = OrderedDict()
        self.reset()

    def reset(self) -> None:
        with self._lock:
            self._entries.clear()
            self._epoch = secrets.randbits(64) | 1

    def add(self, site: str, direction: int, size: int, start_s: float = 0, end_s: float = 0) -> None:
        """Spreads `size` evenly between two moments, in seconds from now. The past never changes."""
        with self._lock:
            now = self._clock()
            start, end, counted = now + start_s, now + end_s, 0
            for second in range(int(start), int(end) + 1):
                so_far = size if second + 1 >= end else round(size * (second + 1 - start) / (end - start))
                if (entry := self._entries.get((second, site))) is None:
                    entry = self._entries[second, site] = [0, 0]
                    if len(self._entries) > KEPT_ENTRIES:
                        self._entries.popitem(last=False)
                entry[direction] += so_far - counted
                counted = so_far

    def encode(self, since: int) -> meter_pb2.Traffic:
        with self._lock:
            seconds = [
                meter_pb2.Second(second=second, site=site, sent_bytes=sent, received_bytes=received)
                for (second, site), (sent, received) in self._entries.items()
                if second >= since and (sent or received)
            ]
            return meter_pb2.Traffic(seconds=seconds, now=math.floor(self._clock()), epoch=self._epoch)
