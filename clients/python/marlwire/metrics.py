"""Meters as Prometheus metrics. They are read when scraped, so a call costs no more."""

import contextlib
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import psutil
from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric

from marlwire import transport
from marlwire.calls import Caller
from marlwire.meter import BUCKETS_PER_DOUBLING, COUNTS, Account, Key, Meter, bucket_seconds, decode

PURPOSES = frozenset(
    {"play", "rollout", "probe", "target", "plan", "payoff", "experience", "control"}
    | {"evaluate", "checkpoint", "telemetry"}
)
ROLES = frozenset({"agent", "partner-model", "world-model", "environment", "runner"})
OTHER = "other"
MAX_PAIRS, MAX_NAME = 512, 100
"""Later pairs of a caller and a callee are labelled `other`, and longer names are cut."""
EDGES = range(6 * BUCKETS_PER_DOUBLING, 27 * BUCKETS_PER_DOUBLING, BUCKETS_PER_DOUBLING)
"""The meter's buckets that bound the histogram's: doublings from 64 microseconds to 67 seconds."""
SERVED = ("service", "role", "method")
MADE = (*SERVED, "caller", "callee", "callee_role", "link", "purpose", "partner_query")
HELP = {
    "calls": "Calls that were answered",
    "failed": "Attempts that were not answered",
    "rows": "Queries, steps or samples in the answered calls",
    "request_bytes": "Serialized size of their requests",
    "response_bytes": "Serialized size of their responses",
}
Series = dict[tuple[str, ...], list[Account]]


class Source(NamedTuple):
    name: str
    role: str
    made: Meter
    served: Meter


class Collector:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self._pairs: set[tuple[str, str]] = set()

    def collect(self) -> Iterator[Metric]:
        made: Series = defaultdict(list)
        served: Series = defaultdict(list)
        for source in self.sources:
            for key, account in decode(source.made.encode(latency=True)).items():
                made[source.name, source.role, key.method, *self._labels(source.made, key)].append(account)
            for key, account in decode(source.served.encode(latency=True)).items():
                served[source.name, source.role, key.method].append(account)
        yield from _families("marlwire", "caller", MADE, made)
        yield from _families("marlwire_served", "server", SERVED, served)
        process = psutil.Process()
        for name, meaning, value in (
            ("resident_bytes", "Resident memory", process.memory_info().rss),
            ("threads", "Threads", process.num_threads()),
        ):
            text = f"{meaning} of the process, which is named after its first service."
            gauge = GaugeMetricFamily(f"marlwire_process_{name}", text, labels=SERVED[:2])
            gauge.add_metric(self.sources[0][:2], value)
            yield gauge

    def _labels(self, meter: Meter, key: Key) -> tuple[str, ...]:
        """Names, roles and purposes reach a runner over the wire, so each is held to a bounded set."""
        pair = key.caller[:MAX_NAME], key.callee[:MAX_NAME]
        if len(self._pairs) < MAX_PAIRS:
            self._pairs.add(pair)
        role, elsewhere = meter.callees.get(key.callee, (OTHER, False))
        query = key.method == "Act" and role != "partner-model" and elsewhere
        return (
            *(pair if pair in self._pairs else (OTHER, OTHER)),
            role if role in ROLES else OTHER,
            key.link,
            key.purpose if key.purpose in PURPOSES else OTHER,
            str(query).lower(),
        )


def _families(prefix: str, end: str, labels: Sequence[str], series: Series) -> Iterator[Metric]:
    for count in COUNTS:
        counter = CounterMetricFamily(f"{prefix}_{count}", f"{HELP[count]}, by the {end}.", labels=labels)
        for values, accounts in series.items():
            counter.add_metric(values, sum(getattr(account, count) for account in accounts))
        yield counter
    histogram = HistogramMetricFamily(f"{prefix}_latency_seconds", f"As the {end} sees it.", labels=labels)
    for values, accounts in series.items():
        held = [item for account in accounts for item in account.latency.items()]
        buckets = [(f"{bucket_seconds(edge):.9g}", sum(n for b, n in held if b <= edge)) for edge in EDGES]
        buckets.append(("+Inf", sum(n for _, n in held)))
        histogram.add_metric(values, buckets, sum(n * bucket_seconds(b) for b, n in held))
    yield histogram


@contextlib.contextmanager
def exported(sources: Sequence[Source], host: str = "127.0.0.1", port: int = 0) -> Iterator[str]:
    """Serves `/metrics` in plaintext, and gives the address. Port 0 takes a free one."""
    registry, ip = CollectorRegistry(), transport.listening_ip(host, port)
    registry.register(Collector(sources))
    try:
        server, _ = start_http_server(port, str(ip), registry)
    except OSError:
        raise transport.busy(ip, port) from None

    def stop() -> None:
        server.shutdown()
        server.server_close()

    try:
        yield transport.address(ip, server.server_port)
    finally:
        # The server takes up to half a second to notice, which nobody need wait for.
        threading.Thread(target=stop, daemon=True).start()


def of_orchestrator(
    caller: Caller, host: str = "127.0.0.1", port: int = 0
) -> contextlib.AbstractContextManager[str]:
    return exported([Source(caller.name, "orchestrator", caller.meter, Meter())], host, port)


def targets(addresses: Iterable[str], run: str) -> list[dict[str, Any]]:
    """The content of a file for Prometheus's `file_sd_configs`. Packed services share an address."""
    return [{"targets": sorted(set(addresses)), "labels": {"run": run}}]
