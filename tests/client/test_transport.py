import asyncio
import os
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from gymnasium.spaces import Box, Discrete

from marlwire import Experience, Query, Setup, tensors, transport
from marlwire.agent_client import AgentClient
from marlwire.calls import Caller
from marlwire.data import View
from marlwire.errors import CallFailed
from marlwire.spec import Seat
from marlwire.v1 import agent_pb2 as pb
from support import command, connected, free_port, outside, served, synchronous

SEAT = Seat("a", Box(-1, 1, (1,)), Box(-1, 1, (1,)))
TWO_ROWS = View([np.zeros((2, 1), np.float32)])


@pytest.fixture(scope="module")
def by_order():
    with outside("ByOrder") as address:
        yield address


@synchronous
async def test_answers_are_cast_or_refused_by_name(by_order):
    async with connected(AgentClient, by_order, SEAT, caller=Caller(deadline_s=2)) as agent:
        actions = (await agent.act(Query(TWO_ROWS, seed=0), 0, "play")).actions
        assert (actions.dtype, actions.tolist()) == (np.float32, [[0.5], [0.5]])
        faults = {1: "finite numbers, not nan", 2: r"shape \[2, 1\], not \[2, 2\]", 3: "values in Box.*not 7"}
        faults |= {5: "did not answer Act within 2 s", 6: "RuntimeError: out of ideas.*agents.py"}
        for seed, fault in faults.items():
            with pytest.raises(CallFailed, match=f"service at {by_order} .*{fault}"):
                await agent.act(Query(TWO_ROWS, seed), 0, "play")
        (account,) = agent.caller.meter.encode(latency=False)
        assert (account.calls, account.rows, account.failed) == (4, 8, 2)


def test_reflection_lists_the_services(by_order):
    with grpc.insecure_channel(by_order, [("grpc.enable_http_proxy", 0)]) as channel:
        names = set(ProtoReflectionDescriptorDatabase(channel).get_services())
    assert {"marlwire.v1.AgentService", "marlwire.v1.MeterService", "grpc.health.v1.Health"} <= names


def test_a_busy_port_and_an_open_host_are_refused(by_order):
    port = by_order.split(":")[1]
    for arguments, cause in (
        (["--port", port], f"{port}: the port is busy"),
        (["--host", "0.0.0.0"], "--insecure"),
    ):
        result = command("serve", "runner", *arguments)
        assert result.returncode == 2
        assert cause in result.stderr and len(result.stderr.splitlines()) == 1


@synchronous
async def test_large_messages_pass_and_the_limit_is_named(monkeypatch):
    seat = Seat("a", Box(0, 255, (88, 88, 3), np.uint8), Discrete(5))
    with outside("Tally") as address:
        async with connected(AgentClient, address, seat) as agent:
            await agent.configure(Setup((seat,), 0))
            await agent.restore(b"\x03" * 10_000_000, version=4)
            assert await agent.save(4) == b"\x03" * 10_000_000
            query = Query(View([np.ones((256, 88, 88, 3), np.uint8)]))
            assert (await agent.act(query, 4, "play")).actions.tolist() == [3] * 256
            monkeypatch.setattr(transport, "MAX_MESSAGE_BYTES", 1000)
            with pytest.raises(
                CallFailed, match=r"5,947,\d+ bytes is over the limit of 1,000; lower play.episodes"
            ):
                await agent.act(query, 4, "play")


@synchronous
async def test_a_repeat_is_not_applied_twice_and_a_stale_call_is_refused():
    seat, one = Seat("a", Box(-1, 1, (1,)), Discrete(5)), np.ones((2, 1, 1))
    experience = Experience([View([one])], [one[0]], one, one[0], one[0])
    with outside("Tally") as address:
        async with connected(AgentClient, address, seat) as agent:
            await agent.configure(Setup((seat,), 0))
            sent, attempt = [], agent._attempt
            agent._attempt = lambda *arguments: sent.append(arguments) or attempt(*arguments)
            await agent.learn(experience, 0)
            await attempt(*sent[0])
            agent.caller.incarnation = 1
            await agent.publish(1)
            assert (await agent.act(Query(TWO_ROWS), [1, 0], "play")).actions.tolist() == [1, 0]
            agent.caller.incarnation = 0
            with pytest.raises(CallFailed, match=r"FAILED_PRECONDITION.*incarnation 0"):
                await agent.learn(experience, 0)
            agent.caller.run_id ^= 2
            with pytest.raises(CallFailed, match="not set up for this run"):
                await agent.learn(experience, 0)


@synchronous
async def test_a_stock_server_with_only_act_is_waited_for_and_a_failed_attempt_is_counted_apart():
    attempts, port = [], free_port()

    def act(request, context):
        attempts.append(request)
        if len(attempts) == 1:
            context.abort(grpc.StatusCode.UNAVAILABLE, "not yet")
        return pb.ActResponse(actions=tensors.encode(np.zeros((2, 1)))).SerializeToString()

    methods = {"Act": grpc.unary_unary_rpc_method_handler(act)}
    server = grpc.server(
        ThreadPoolExecutor(1), [grpc.method_handlers_generic_handler("marlwire.v1.AgentService", methods)]
    )
    async with connected(AgentClient, f"127.0.0.1:{port}", SEAT) as agent:
        waiting = asyncio.ensure_future(agent.check_health())
        await asyncio.sleep(0.5)
        assert not waiting.done()
        server.add_insecure_port(f"127.0.0.1:{port}")
        server.start()
        await waiting
        await agent.act(Query(TWO_ROWS), 0, "play")
    server.stop(0)
    (account,) = (a for a in agent.caller.meter.encode(latency=False) if a.method == "Act")
    assert (account.calls, account.failed, account.rows, account.request_bytes) == (1, 1, 2, len(attempts[1]))


@synchronous
async def test_variables_meant_for_others_change_nothing(monkeypatch):
    dead = f"127.0.0.1:{free_port()}"
    for name in ("grpc_proxy", "http_proxy", "https_proxy"):
        monkeypatch.setenv(name, f"http://{dead}")
    for name in ("no_proxy", "no_grpc_proxy"):
        monkeypatch.delenv(name, raising=False)
    with served("runner", env=os.environ | {"MARLWIRE_PORT": f"tcp://{dead}"}) as address:
        async with connected(AgentClient, address, SEAT, caller=Caller(deadline_s=10)) as client:
            await client.check_health()
            assert [key.method for key in (await client.read_meter())[1]] == ["Check"]
