import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

from marlwire import Experience, Query, Setup, tensors
from marlwire.agent_client import AgentClient
from marlwire.data import View
from marlwire.errors import BadInput, CallFailed
from marlwire.spec import Seat
from marlwire.v1 import agent_pb2 as pb
from marlwire.v1.tensor_pb2 import D_TYPE_FLOAT32, Tensor
from support import connected, served, synchronous

SEAT = Seat("a", Box(-1, 1, (2,)), Discrete(3))
SEEN = np.random.default_rng(0).random((2, 64, 2), np.float32)
QUERY = Query(View([SEEN[0]]), seed=3, details=True)
ACTIONS = np.arange(64)[None] % 3
EXPERIENCE = Experience([View([SEEN])], [ACTIONS], np.ones((2, 64, 1), bool), ACTIONS * 1.0, ACTIONS >= 0)


@pytest.fixture(scope="module")
def address():
    with served("agent") as address:
        yield address


async def shares(agent, versions):
    return (await agent.act(QUERY, versions, "play")).probabilities


@synchronous
async def test_versions_never_change(address):
    async with connected(AgentClient, address, SEAT) as agent:
        await agent.configure(Setup((SEAT,), 0))
        first = await shares(agent, 0)
        await agent.learn(EXPERIENCE, 0)
        np.testing.assert_array_equal(await shares(agent, 0), first)
        await agent.publish(1)
        second = await shares(agent, 1)
        assert (second[:, 2] > first[:, 2]).all()
        mixed = np.arange(64) % 3 == 0
        expected = np.where(mixed[:, None], second, first)
        np.testing.assert_allclose(await shares(agent, mixed.astype(int).tolist()), expected, atol=1e-6)
        with pytest.raises(CallFailed, match="versions never change"):
            await agent.publish(1)
        await agent.configure(Setup((SEAT,), 0, seed=9), version=2, start_from=1)
        await agent.publish(None, release=[0, 1])
        np.testing.assert_array_equal(await shares(agent, 2), second)
        with pytest.raises(CallFailed, match=r"NOT_FOUND.*version 0"):
            await shares(agent, 0)


@synchronous
async def test_the_seed_decides_the_answer(address):
    async with connected(AgentClient, address, SEAT) as agent:
        await agent.configure(Setup((SEAT,), 0))
        answers = [
            (await agent.act(Query(QUERY.view, seed), 0, "play")).actions.tolist() for seed in (7, 7, 8)
        ]
        assert answers[0] == answers[1] != answers[2]


@synchronous
async def test_a_saved_agent_is_restored_whole_and_a_broken_one_changes_nothing(address):
    async with connected(AgentClient, address, SEAT) as agent:
        await agent.configure(Setup((SEAT,), 0))
        await agent.learn(EXPERIENCE, 0)
        await agent.publish(1)
        saved, outcomes = await agent.save(), []
        for _ in range(2):
            await agent.learn(EXPERIENCE, 0)
            await agent.publish(2)
            outcomes.append(await agent.save(2))
            await agent.configure(Setup((SEAT,), 0, seed=5))
            await agent.restore(saved)
        assert outcomes[0] == outcomes[1] != await agent.save(1)
        broken = pb.SavedAgent.FromString(saved)
        broken.learner = broken.learner[:-9]
        for data in (saved[:-9], broken.SerializeToString(), b""):
            with pytest.raises(CallFailed, match="INVALID_ARGUMENT"):
                await agent.restore(data)
        assert await agent.save() == saved


@synchronous
async def test_malformed_requests_are_invalid_and_the_service_lives_on(address):
    good = tensors.encode(SEEN[0])
    leaves = [
        Tensor(dtype=D_TYPE_FLOAT32, shape=[4, 2], data=b"short"),
        Tensor(shape=[1, 2], data=bytes(8)),
        Tensor(dtype=D_TYPE_FLOAT32, shape=[2**32 - 1, 0]),
        *map(tensors.encode, (np.zeros((4, 3)), np.zeros((0, 2)), np.float32(1), np.full((1, 2), np.nan))),
    ]
    requests = [{"view": {"leaves": [leaf]}} for leaf in leaves]
    requests += [{}, {"view": {"leaves": [good, good]}}, {"view": {"leaves": [good], "mask": good}}]
    requests += [{"view": {"leaves": [good]}, "versions": [0, 0]}]
    async with connected(AgentClient, address, SEAT) as agent:
        await agent.configure(Setup((SEAT,), 0))
        for method, request in [
            *(("Act", pb.ActRequest(**r)) for r in requests),
            ("Learn", pb.LearnRequest()),
        ]:
            with pytest.raises(CallFailed, match="INVALID_ARGUMENT"):
                await agent.call(method, request, "play")
        with pytest.raises(BadInput, match=r"the nearest is 'learner\.discount'"):
            await agent.configure(Setup((SEAT,), 0, settings={"discont": 1}))
        assert (await shares(agent, 0)).shape == (64, 3)
