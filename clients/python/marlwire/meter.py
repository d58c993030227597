"""Counts of the calls that a process makes and serves."""

import math
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from marlwire.timeline import Timeline
from marlwire.v1 import meter_pb2

BUCKETS_PER_DOUBLING = 8
COUNTS = ("calls", "failed", "rows", "request_bytes", "response_bytes")


def _length(tensor: Any, axes: int = 1) -> int:
    return math.prod(tensor.shape[:axes] or [0])


def _first_length(tensors: Any) -> int:
    return _length(tensors[0]) if tensors else 0


ROWS: dict[str, Callable[[Any], int]] = {
    "Act": lambda request: _first_length(request.view.leaves),
    "Fit": lambda request: _length(request.actions),
    "Learn": lambda request: _length(request.experience.rewards, axes=2),
    "Deliver": lambda request: _length(request.experience.rewards, axes=2),
    "Reset": lambda request: (
        _length(request.seeds) + _length(request.states) + sum(request.history.active.shape[1:2])
    ),
    "Observe": lambda request: _length(request.history.rewards, axes=2),
    "Step": lambda request: _first_length(request.actions),
}
"""How many rows a request carries, for the methods that have rows."""


def bucket_seconds(bucket: int) -> float:
    return float(2 ** (bucket / BUCKETS_PER_DOUBLING) / 1e6)


class Key(NamedTuple):
    caller: str = ""
    callee: str = ""
    link: str = ""
    method: str = ""
    purpose: str = ""


@dataclass
class Account:
    calls: int = 0
    failed: int = 0
    rows: int = 0
    request_bytes: int = 0
    response_bytes: int = 0
    latency: Counter[int] = field(default_factory=Counter)

    def percentile_ms(self, share: float) -> float:
        """Good to 5%; NaN with no answered call."""
        needed, seen = share * self.latency.total(), 0
        for bucket, count in sorted(self.latency.items()):
            seen += count
            if seen >= needed:
                return 1000 * bucket_seconds(bucket)
        return math.nan


class Meter:
    def __init__(self) -> None:
        self._accounts: dict[Key, Account] = {}
        self._lock = threading.Lock()
        self.timeline = Timeline()
        self.callees: dict[str, tuple[str, bool]] = {}
        """By name: its role, and whether it is at another site than the caller."""

    def reset(self) -> None:
        with self._lock:
            self._accounts.clear()
        self.timeline.reset()

    def _account(self, key: Key) -> Account:
        return self._accounts.get(key) or self._accounts.setdefault(key, Account())

    def answered(
        self, key: Key, request: Any, request_bytes: int, response_bytes: int, seconds: float
    ) -> None:
        rows = ROWS[key.method](request) if key.method in ROWS else 0
        with self._lock:
            account = self._account(key)
            account.calls += 1
            account.rows += rows
            account.request_bytes += request_bytes
            account.response_bytes += response_bytes
            account.latency[round(BUCKETS_PER_DOUBLING * math.log2(max(seconds * 1e6, 1)))] += 1

    def failed(self, key: Key) -> None:
        with self._lock:
            self._account(key).failed += 1

    def encode(self, latency: bool) -> list[meter_pb2.Account]:
        left_out: dict[str, Any] = {} if latency else {"latency": None}
        with self._lock:
            return [
                meter_pb2.Account(**key._asdict(), **vars(account) | left_out)
                for key, account in self._accounts.items()
            ]


def decode(messages: Iterable[meter_pb2.Account]) -> dict[Key, Account]:
    return {
        Key(m.caller, m.callee, m.link, m.method, m.purpose): Account(
            m.calls, m.failed, m.rows, m.request_bytes, m.response_bytes, Counter(dict(m.latency))
        )
        for m in messages
    }
