"""Services as a pod runs them: probes, metrics, plans and the sidecar."""

import asyncio
import contextlib
import http.client
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from gymnasium.spaces import Box, Discrete
from prometheus_client.parser import text_string_to_metric_families

import certificates
from marlwire import Agent, Query, Setup, metrics, tensors, transport
from marlwire.agent_client import AgentClient
from marlwire.agent_servicer import AgentServicer
from marlwire.calls import Caller
from marlwire.data import View
from marlwire.errors import BadInput, CallFailed, Lost
from marlwire.meter import Key
from marlwire.server import Server
from marlwire.spec import Seat
from marlwire.tls import Tls
from marlwire.v1 import agent_pb2 as pb
from marlwire.v1.meter_pb2 import Endpoint
from marlwire_services.launcher import plan
from marlwire_services.sidecar import AGENT, Sidecar
from support import ROOT, command, connected, free_port, outside, started, synchronous, wait_until

SEAT = Seat("a", Box(-1, 1, (1,)), Discrete(5))
TWO_ROWS = View([np.zeros((2, 1), np.float32)])
PROBES = ("--health-port", 0, "--metrics-port", 0)


def addresses(process, count):
    lines = [process.stdout.readline() for _ in range(count)]
    assert all(lines), process.stderr.read()
    return [line.split()[-1] for line in lines]


def serving(address, name=""):
    with transport.blocking_channel(address) as channel:
        request = health_pb2.HealthCheckRequest(service=name)
        status = health_pb2_grpc.HealthStub(channel).Check(request, timeout=10).status
    return status == health_pb2.HealthCheckResponse.SERVING


def scrape(address, name):
    with contextlib.closing(http.client.HTTPConnection(address, timeout=10)) as connection:
        connection.request("GET", "/metrics")
        families = text_string_to_metric_families(connection.getresponse().read().decode())
    return [(s.labels, s.value) for family in families for s in family.samples if s.name == name]


def stock(port, **methods):
    """Someone else's agent, with gRPC's default options."""
    handlers = {name: grpc.unary_unary_rpc_method_handler(method) for name, method in methods.items()}
    server = grpc.server(
        ThreadPoolExecutor(4), [grpc.method_handlers_generic_handler(AGENT.full_name, handlers)]
    )
    server.add_insecure_port(f"127.0.0.1:{port}")
    server.start()
    return server


@synchronous
async def test_a_plan_serves_each_service_its_own_way_and_ends_while_busy(tmp_path):
    own, caller = certificates.make(tmp_path)
    code = f"{ROOT}/tests/agents.py"
    services = [
        {"name": 'a "b"\n', "role": "agent", "own_code": f"{code}:Still", "tls": True},
        {"name": "slow", "role": "agent", "own_code": f"{code}:ByOrder"},
    ]
    variables = os.environ | dict.fromkeys(
        ["MARLWIRE_PORT", "HEALTH_PORT", "METRICS_PORT"], "tcp://127.0.0.1:1"
    )
    with started("serve", "--plan", json.dumps(services), "--tls", own, *PROBES, env=variables) as process:
        secure, plain, scraped, probed = addresses(process, 4)
        listening = [
            c.laddr.ip for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"
        ]
        assert [ip.removeprefix("::ffff:") for ip in listening] == ["127.0.0.1"] * 4
        agent = AgentClient(Caller(tls=Tls.load(caller)), Endpoint(address=secure, tls=True), SEAT)
        await agent.act(Query(TWO_ROWS), 0, "play")
        await agent.close()
        async with connected(AgentClient, probed, SEAT) as probe:
            for call in (probe.describe, probe.read_meter):
                with pytest.raises(CallFailed, match="UNIMPLEMENTED"):
                    await call()
        async with connected(AgentClient, plain, SEAT, caller=Caller(deadline_s=1)) as slow:
            stuck = (slow.act(Query(TWO_ROWS, seed=5), 0, "play") for _ in range(8))
            assert {type(error) for error in await asyncio.gather(*stuck, return_exceptions=True)} == {Lost}
        assert serving(plain) and serving(probed) and serving(probed, "slow")
        rows = {labels["service"]: value for labels, value in scrape(scraped, "marlwire_served_rows_total")}
        assert rows == {'a "b"\n': 2, "slow": 0}
        process.terminate()
        assert process.wait(20) == 143


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[", "not valid JSON"),
        ("[]", "a list of services"),
        ('[{"name": "a", "role": "agent", "prot": 1}]', "the nearest is 'plan.0.port'"),
        ('[{"name": "a", "role": "agent"}, {"name": "a", "role": "runner"}]', "two services named 'a'"),
    ],
)
def test_a_wrong_plan_is_named(text, cause):
    with pytest.raises(BadInput, match=cause):
        plan.load(text)


def test_a_plan_never_falls_back_to_plaintext():
    result = command("serve", "--plan", '[{"name": "a", "role": "runner", "tls": true}]')
    assert (result.returncode, result.stderr) == (2, "marlwire: the plan asks for TLS; give --tls DIR\n")


@synchronous
async def test_the_sidecar_fronts_an_agent_with_two_methods(tmp_path):
    (own, caller), port, deadlines, cancelled = (
        certificates.make(tmp_path),
        free_port(),
        [],
        threading.Event(),
    )

    def act(request, context):
        deadlines.append(context.time_remaining())
        if (seed := pb.ActRequest.FromString(request).seed) == 1:
            context.abort(grpc.StatusCode.OUT_OF_RANGE, "my own words")
        if seed == 2:
            context.add_callback(cancelled.set)
            cancelled.wait(30)
        return pb.ActResponse(actions=tensors.encode(np.array([3, 4]))).SerializeToString()

    with started("serve", "sidecar", "--upstream", f"127.0.0.1:{port}", "--tls", own, *PROBES) as process:
        address, scraped, probed = addresses(process, 3)
        agent = AgentClient(
            Caller(deadline_s=20, tls=Tls.load(caller)), Endpoint(address=address, tls=True), SEAT
        )
        waiting = asyncio.ensure_future(agent.check_health())
        await asyncio.sleep(0.3)
        assert not serving(probed) and not waiting.done()
        upstream = stock(port, Act=act, Describe=lambda request, context: b"")
        await waiting
        assert serving(probed)
        assert (await agent.act(Query(TWO_ROWS), 0, "play")).actions.tolist() == [3, 4]
        assert 0 < deadlines[0] < 21
        with pytest.raises(CallFailed, match=r"\(OUT_OF_RANGE\): my own words$"):
            await agent.act(Query(TWO_ROWS, seed=1), 0, "play")
        with pytest.raises(CallFailed, match="UNIMPLEMENTED"):
            await agent.save()
        abandoned = asyncio.ensure_future(agent.act(Query(TWO_ROWS, seed=2), 0, "play"))
        await asyncio.to_thread(wait_until, lambda: len(deadlines) == 3)
        abandoned.cancel()
        assert await asyncio.to_thread(cancelled.wait, 10)
        rows = {labels["method"]: value for labels, value in scrape(scraped, "marlwire_served_rows_total")}
        assert rows["Act"] == (await agent.read_meter())[1][Key(method="Act")].rows == 2
        upstream.stop(0)
        wait_until(lambda: not serving(probed))
        with pytest.raises(Lost, match="unreachable"):
            await agent.describe()
        await agent.close()


@synchronous
async def test_streams_pass_through_the_sidecar():
    with outside("Tally") as upstream:
        server = Server(Sidecar(upstream))
        async with connected(AgentClient, server.address, SEAT) as agent:
            await agent.configure(Setup((SEAT,), 0))
            await agent.restore(b"\x03" * 10_000_000, version=4)
            assert await agent.save(4) == b"\x03" * 10_000_000
            with pytest.raises(Lost, match="no policy version 5"):
                await agent.save(5)
        server.servicer.close()


@synchronous
async def test_a_silent_call_to_a_stock_server_outlasts_the_short_deadline(monkeypatch):
    monkeypatch.setattr("marlwire.calls.WATCH_INTERVAL_S", 0.05)
    port, released = free_port(), threading.Event()
    server = stock(port, Fit=lambda request, context: released.wait(30) and b"")
    async with connected(AgentClient, f"127.0.0.1:{port}", SEAT, caller=Caller(deadline_s=1)) as agent:
        asyncio.get_running_loop().call_later(1.2, released.set)
        assert await agent.call("Fit", pb.FitRequest(), "experience") == pb.FitResponse()
    server.stop(0)


def test_labels_are_bounded_and_no_call_is_dropped(monkeypatch):
    monkeypatch.setattr(metrics, "MAX_PAIRS", 3)
    caller = Caller()
    for n in range(200):
        caller.meter.answered(Key("me", f"{n}-" * 500, "network", "Describe", f"why {n}"), None, 1, 1, 0.003)
    with metrics.of_orchestrator(caller) as address:
        calls, buckets = (scrape(address, f"marlwire_{n}") for n in ("calls_total", "latency_seconds_bucket"))
    assert [(labels["callee"], labels["purpose"], value) for labels, value in calls] == [
        *((f"{n}-" * 50, "other", 1) for n in range(3)),
        ("other", "other", 197),
    ]
    within = {labels["le"]: value for labels, value in buckets if labels["callee"] == "other"}
    assert (within["0.002048"], within["0.004096"], within["+Inf"]) == (0, 197, 197)


@synchronous
async def test_eight_sites_query_one_another_at_once_while_health_answers():
    released = threading.Event()

    class Held(Agent):
        def act(self, query):
            assert released.wait(30)
            return np.full(len(query), query.seed % 5)

    servers = [Server(AgentServicer(Held())) for _ in range(8)]
    clients = [AgentClient(Caller(), Endpoint(address=s.address), SEAT) for s in servers for _ in range(7)]
    asking = asyncio.gather(*(c.act(Query(TWO_ROWS, n), 0, "play") for n, c in enumerate(clients)))
    await asyncio.sleep(0.3)
    await asyncio.gather(*(client.check_health() for client in clients))
    released.set()
    assert [answer.actions[0] for answer in await asking] == [n % 5 for n in range(56)]
    await asyncio.gather(*(client.close() for client in clients))
