import os
import random
import subprocess
import sys

import pytest

from marlwire import calls, schedule, timeline
from marlwire.agent_client import AgentClient
from marlwire.calls import Caller
from marlwire.emulation import Links, emulated
from marlwire.errors import BadInput, CallFailed, validated
from marlwire.links import LinkSettings, parse
from marlwire.meter import Meter
from marlwire.server import Server, Servicer
from marlwire.timeline import RECEIVED, SENT, Timeline
from marlwire.v1 import meter_pb2
from marlwire_services.traffic import Traffic
from support import connected, synchronous

MEGABIT = 125_000


class Clock:
    def __init__(self, now=1000.0):
        self.now = now

    def __call__(self):
        return self.now


class Bare(Servicer):
    services = ()


def settings(*texts):
    return validated(LinkSettings, parse(list(texts)), "link.")


def test_options_combine_and_a_site_inherits_the_rest():
    given = settings("agent_1:delay_ms=200", "wan, jitter_ms=5", "a:b:lan", "agent_2:mbit_s=null")
    numbers = {site: (link.delay_ms, link.jitter_ms, link.mbit_s) for site, link in given.sites.items()}
    assert numbers == {"agent_1": (200, 5, 20), "a:b": (1, 0, 1000), "agent_2": (50, 5, None)}
    assert LinkSettings.model_validate_json(given.model_dump_json()) == given
    assert settings("agent_1:wan").active and not settings("delay_ms=0").active
    with pytest.raises(BadInput, match="unknown site 'agent1'; the nearest is 'agent_1'"):
        settings("agent1:wan").check_sites(["hub", "agent_1"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("wann", "the nearest is 'wan'"),
        ("delay=5", "the nearest is 'link.delay_ms'"),
        ("delay_ms=50ms", "link.delay_ms: .*number"),
        ("delay_ms=nan", "link.delay_ms"),
        ("mbit_s=0", "link.mbit_s"),
        (":wan", "no site"),
    ],
)
def test_a_wrong_option_is_named(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse([text])


def test_a_sites_calls_queue_on_its_link_and_the_slower_end_decides():
    clock = Clock()
    links = Links(settings("delay_ms=10,mbit_s=10", "slow:delay_ms=100,mbit_s=1"), clock=clock)
    assert links.send("hub", "slow", MEGABIT) == pytest.approx((0, 1, 1.05))
    assert links.send("hub", "fast", MEGABIT) == pytest.approx((0.1, 0.2, 0.205))
    assert links.send("fast", "slow", MEGABIT) == pytest.approx((1, 2, 2.05))
    assert links.send("slow", "hub", MEGABIT) == pytest.approx((0, 1, 1.05))
    clock.now += 1.5
    assert links.send("hub", "slow", MEGABIT) == pytest.approx((0.5, 1.5, 1.55))
    assert Links(settings("slow:wan")).send("hub", "fast", MEGABIT) == (0, 0, 0)


def test_jitter_stays_in_its_range_and_leaves_seeded_randomness_alone():
    links, before = Links(settings("delay_ms=50,jitter_ms=10")), random.getstate()
    arrivals = [links.send("a", "b", 1).arrival_s for _ in range(1000)]
    assert 0.020 <= min(arrivals) < 0.021 and 0.029 < max(arrivals) <= 0.030
    assert random.getstate() == before


def test_processes_share_a_link_through_a_file_that_is_removed(tmp_path):
    code = (
        "import sys; from marlwire.schedule import Schedule; shared = Schedule(sys.argv[1])\n"
        "for _ in range(2000): shared.book('up hub', 0, 1)"
    )
    with emulated(settings("wan"), tmp_path / "links") as links:
        others = [subprocess.Popen([sys.executable, "-c", code, links.schedule.path]) for _ in range(2)]
        assert [other.wait() for other in others] == [0, 0]
        assert links.schedule.book("down hub", 0, 1) == (0, 1)
        assert links.schedule.book("up hub", 0, 1) == (4000, 4001)
    with emulated(settings(), tmp_path / "links") as links:
        assert links is None and not list(tmp_path.iterdir())


@synchronous
async def test_a_service_takes_only_a_schedule_as_its_shared_file(tmp_path):
    server, mine = Server(Bare()), b"x" * schedule.SIZE
    (tmp_path / "mine").write_bytes(mine)
    (tmp_path / "alias").symlink_to(tmp_path / "links")
    os.mkfifo(tmp_path / "pipe")
    with emulated(settings("lan"), tmp_path / "links") as links:
        async with connected(AgentClient, server.address, None, caller=Caller(links=links)) as client:
            for name in ("mine", "alias", "pipe", "absent", "."):
                request = meter_pb2.ShapeRequest(
                    settings_json='{"mbit_s": 1}', shared_file=str(tmp_path / name)
                )
                with pytest.raises(CallFailed, match="not the link schedule"):
                    await client.call("Shape", request, "telemetry")
            await client.shape()
            taken = server.servicer.links
            assert (taken.settings, taken.schedule.path) == (links.settings, links.schedule.path)
            client.caller.links = None
            await client.shape()
    assert server.servicer.links is None
    assert (tmp_path / "mine").read_bytes() == mine and not (tmp_path / "absent").exists()


@pytest.mark.parametrize("network", [True, False])
@synchronous
async def test_a_call_waits_both_ways_within_its_latency_and_outside_its_deadline(network, monkeypatch):
    server, clock, waits = Server(Bare()), Clock(), []

    async def sleep(seconds):
        waits.append(seconds)
        clock.now += seconds

    monkeypatch.setattr(calls.asyncio, "sleep", sleep)
    monkeypatch.setattr(calls.time, "perf_counter", clock)
    caller = Caller(deadline_s=5, links=Links(settings("delay_ms=20000,mbit_s=0.001"), clock=clock))
    client = AgentClient(caller, meter_pb2.Endpoint(address=server.address, outside=network), None)
    await client.call("Read", meter_pb2.ReadRequest(latency=True), "telemetry")
    await client.close()
    assert waits == pytest.approx([10 + (2 + 63) / 125, 10 + 62 / 125] if network else [])
    (account,) = calls.meter.decode(caller.meter.encode(latency=True)).values()
    assert account.percentile_ms(0.5) == pytest.approx(21_016 if network else 0.001, rel=0.05)
    seconds = caller.meter.timeline.encode(0).seconds
    assert sum(entry.sent_bytes + entry.received_bytes for entry in seconds) == network * (2 + 125)


def test_a_message_is_spread_over_its_seconds_and_old_ones_are_dropped(monkeypatch):
    monkeypatch.setattr(timeline, "KEPT_ENTRIES", 3)
    line = Timeline(Clock(1000.25))
    line.add("a", SENT, 200, 0.25, 2.25)
    assert [(e.second, e.sent_bytes) for e in line.encode(0).seconds] == [(1000, 50), (1001, 100), (1002, 50)]
    line.add("a", RECEIVED, 7, 9, 9)
    assert [e.second for e in line.encode(0).seconds] == [1001, 1002, 1009]
    assert [e.second for e in line.encode(1002).seconds] == [1002, 1009]


def test_traffic_counts_each_byte_once_at_both_ends_through_a_reset_and_a_resume():
    clock, meter = Clock(1000.5), Meter()
    line = meter.timeline = Timeline(clock)

    def read(traffic):
        traffic.take("runner", "a", line.encode(traffic.since("runner")))
        return [tuple(row.values()) for row in traffic.rows()]

    traffic = Traffic(now=clock.now)
    line.add("b", SENT, 100)
    read(traffic)
    line.add("b", RECEIVED, 10)
    read(traffic)
    meter.reset()
    line.add("b", SENT, 100)
    clock.now += 2
    line.add("b", SENT, 5)
    before = [(0, "a", 200, 10), (0, "b", 10, 200), (2, "a", 5, 0), (2, "b", 0, 5)]
    assert read(traffic) == read(traffic) == before
    clock.now += 500
    resumed = Traffic(traffic.rows(), elapsed_s=6.5, now=clock.now)
    line.add("b", SENT, 1)
    assert read(resumed) == [*before, (7, "a", 1, 0), (7, "b", 0, 1)]
