"""The callers' bytes on network links as the rows of `traffic.csv`: what each site sent and received."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from marlwire.calls import Caller, Client, together
from marlwire.v1 import meter_pb2
from marlwire_services import run_directory
from marlwire_services.tables import Row

COLUMNS = run_directory.COLUMNS["traffic.csv"].split()


@dataclass
class _Cursor:
    since: int
    epoch: int = 0
    counted: dict[tuple[int, str], tuple[int, int]] = field(default_factory=dict)
    """What has been taken of the seconds from `since` on, which may still grow."""


class Traffic:
    """Made before the first call. A resumed run gives the `rows` so far, and the seconds that it has run."""

    def __init__(self, rows: Iterable[Row] = (), elapsed_s: float = 0, now: float | None = None) -> None:
        self._bytes: dict[tuple[int, str], list[int]] = defaultdict(lambda: [0, 0])
        for row in rows:
            self._add(int(row["second"]), row["site"], int(row["sent_bytes"]), int(row["received_bytes"]))
        self._began = math.floor(time.time() if now is None else now)
        self._first = max([math.ceil(elapsed_s), *(second + 1 for second, _ in self._bytes)])
        self._cursors: dict[str, _Cursor] = defaultdict(lambda: _Cursor(self._began))

    async def read(self, caller: Caller, runners: Iterable[Client]) -> None:
        """Takes what is new from the runners, and from the orchestrator's own `caller` even if one fails."""

        async def read_one(runner: Client) -> None:
            name = runner.callee.name
            self.take(name, runner.callee.site, await runner.read_traffic(self.since(name)))

        try:
            await together(map(read_one, runners))
        finally:
            self.take(caller.name, caller.site, caller.meter.timeline.encode(self.since(caller.name)))

    def since(self, name: str) -> int:
        return self._cursors[name].since

    def take(self, name: str, site: str, reading: meter_pb2.Traffic) -> None:
        """`reading` is that of the caller `name` at `site`, from `since(name)` on."""
        cursor = self._cursors[name]
        counted = cursor.counted if reading.epoch == cursor.epoch else {}
        for entry in reading.seconds:
            before = counted.get((entry.second, entry.site), (0, 0))
            sent, received = entry.sent_bytes - before[0], entry.received_bytes - before[1]
            second = self._first + entry.second - self._began
            self._add(second, site, sent, received)
            self._add(second, entry.site, received, sent)
        since = max(cursor.since, reading.now)
        unfinished = {
            (e.second, e.site): (e.sent_bytes, e.received_bytes) for e in reading.seconds if e.second >= since
        }
        self._cursors[name] = _Cursor(since, reading.epoch, unfinished)

    def rows(self) -> list[Row]:
        """A second in which a site moved nothing has no row."""
        return [dict(zip(COLUMNS, (*key, *sizes), strict=True)) for key, sizes in sorted(self._bytes.items())]

    def _add(self, second: int, site: str, sent: int, received: int) -> None:
        sizes = self._bytes[second, site]
        sizes[0] += sent
        sizes[1] += received
