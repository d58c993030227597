"""How long a message would take between two sites."""

import contextlib
import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from marlwire import schedule
from marlwire.links import LinkSettings
from marlwire.schedule import Schedule


class Passage(NamedTuple):
    """Seconds from now until a message starts through its bottleneck, is through, and arrives."""

    start_s: float
    end_s: float
    arrival_s: float


class Links:
    def __init__(
        self, settings: LinkSettings, shared_file: str = "", clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.settings, self.schedule, self._clock = settings, Schedule(shared_file), clock
        self._jitter = random.Random()

    def send(self, source: str, sink: str, size: int) -> Passage:
        """Queues `size` bytes on the uplink of one site and the downlink of the other, each at its rate."""
        now, near, far = self._clock(), self.settings.of(source), self.settings.of(sink)
        start = end = now
        for lane, link in ((f"up {source}", near), (f"down {sink}", far)):
            if link.mbit_s:
                booked = self.schedule.book(lane, now, 8 * size / (link.mbit_s * 1e6))
                if booked[1] > end:
                    start, end = booked
        jitter_ms = max(near.jitter_ms, far.jitter_ms) * self._jitter.uniform(-1, 1)
        one_way_s = max(max(near.delay_ms, far.delay_ms) + jitter_ms, 0) / 2000
        return Passage(start - now, end - now, end - now + one_way_s)


@contextlib.contextmanager
def emulated(settings: LinkSettings, shared_file: Path | None) -> Iterator[Links | None]:
    """The orchestrator's links, or None if none is set. The file exists for as long as this lasts.

    With no file, as for runners on other machines, each caller has a site's bandwidth to itself.
    """
    if not settings.active or shared_file is None:
        yield Links(settings) if settings.active else None
        return
    schedule.create(shared_file)
    try:
        yield Links(settings, str(shared_file.absolute()))
    finally:
        shared_file.unlink(missing_ok=True)
