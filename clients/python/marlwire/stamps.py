"""The server's side of a stamp: one run at a time, no call from before a rollback, nothing applied twice."""

import threading
from collections import deque
from collections.abc import Callable

from marlwire.errors import Refused
from marlwire.v1.stamp_pb2 import Stamp

CLAIMS = frozenset({"Configure", "Open", "Assign"})
"""The methods that give a service to a run."""
KEPT_RESPONSES = 4
KEPT_IDS = 1024


class Gate:
    """Lets the calls that change state through, one at a time."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._run: int | None = None
        self._incarnation = 0
        self._ids: deque[int] = deque(maxlen=KEPT_IDS)
        self._responses: deque[list[bytes]] = deque(maxlen=KEPT_RESPONSES)

    def apply(self, method: str, stamp: Stamp, change: Callable[[], list[bytes]]) -> list[bytes]:
        with self.lock:
            run, incarnation, request_id = stamp.run_id, stamp.incarnation, stamp.request_id
            if run == self._run and incarnation < self._incarnation:
                raise Refused(
                    f"this call is from incarnation {incarnation}; the run is at {self._incarnation}"
                )
            if request_id and request_id in self._ids:
                age = self._ids.index(request_id)
                if age >= len(self._responses):
                    raise Refused("this request was applied already, too long ago to answer again")
                return self._responses[age]
            if run != self._run and method not in CLAIMS:
                raise Refused("it is not set up for this run: it has restarted, or another run has taken it")
            responses = change()
            self._run, self._incarnation = run, incarnation
            self._ids.appendleft(request_id)
            self._responses.appendleft(responses)
            return responses
