"""Calls over a line count, fail and recover as unary ones do."""

import asyncio
import contextlib

import grpc
import numpy as np
import pytest
from gymnasium.spaces import Box

from marlwire import Query, meter
from marlwire.agent_client import AgentClient
from marlwire.calls import Caller
from marlwire.data import View
from marlwire.errors import CallFailed, Lost
from marlwire.line import Lines
from marlwire.spec import Seat
from marlwire.v1.meter_pb2 import Endpoint
from support import ROOT, free_port, outside, started, synchronous

SEAT = Seat("a", Box(-1, 1, (1,)), Box(-1, 1, (1,)))


@contextlib.asynccontextmanager
async def lined(address, deadline_s=30, **endpoint):
    caller = Caller(deadline_s=deadline_s, keeps_lines=True)
    agent = AgentClient(caller, Endpoint(name="service", address=address, **endpoint), SEAT)
    try:
        yield agent
    finally:
        await agent.close()


async def rows_answered(agent, rows=2, seed=0, version=0):
    query = Query(View([np.zeros((rows, 1), np.float32)]), seed)
    return len((await agent.act(query, version, "play")).actions)


def counts(accounts):
    (act,) = (account for key, account in accounts.items() if key.method == "Act")
    return act.calls, act.rows, act.failed, act.request_bytes, act.response_bytes


@synchronous
async def test_both_meters_and_every_failure_are_as_with_unary_calls():
    made, faults = {}, {}
    with outside("ByOrder") as address:
        for unary in (False, True):
            async with lined(address, outside=unary) as agent:
                sizes = list(range(1, 9))
                assert await asyncio.gather(*(rows_answered(agent, rows) for rows in sizes)) == sizes
                for fault in ({"seed": 6}, {"version": 3}):
                    with pytest.raises(CallFailed) as caught:
                        await rows_answered(agent, **fault)
                    faults.setdefault(unary, []).append((caught.type, str(caught.value)))
                    assert await rows_answered(agent) == 2
                assert ("Act" in agent._stubs) == unary
                made[unary] = counts(meter.decode(agent.caller.meter.encode(latency=False)))
                served = counts((await agent.read_meter())[1])
    assert faults[False] == faults[True] and made[False] == made[True]
    assert made[False][:3] == (10, 40, 2) and served == tuple(2 * count for count in made[False])


@synchronous
async def test_a_late_answer_is_dropped_and_a_restarted_service_is_found_again():
    serve = ("serve", "agent", "--load", f"{ROOT}/tests/agents.py:ByOrder", "--port", port := free_port())
    async with lined(f"127.0.0.1:{port}") as agent:
        with started(*serve):
            await agent.check_health()
            assert await rows_answered(agent) == 2
            agent.caller.deadline_s = 0.2
            with pytest.raises(Lost, match=r"did not answer Act within 0\.2 s"):
                await rows_answered(agent, seed=5)
            agent.caller.deadline_s = 30
            assert await rows_answered(agent, 3) == 3
        with pytest.raises(Lost, match="is unreachable for Act"):
            await rows_answered(agent)
        with started(*serve):
            await agent.check_health()
            assert await rows_answered(agent) == 2
            for method in ("Step", "Configure"):
                with pytest.raises(grpc.aio.AioRpcError, match="does not carry"):
                    await Lines(agent._channel).call(method, b"", 30)
