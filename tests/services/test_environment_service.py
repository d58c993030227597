import numpy as np
import pytest

from marlwire.environment_client import EnvironmentClient
from marlwire.errors import BadInput, CallFailed
from marlwire_envs.spread import Options, Spread
from support import connected, served, synchronous

SEEDS = np.array([7, 8, 2**64 - 1], np.uint64)
PUSH = [np.array([1, 2, 3])] * 3


@pytest.fixture(scope="module")
def address():
    with served("environment") as address:
        yield address


@synchronous
async def test_episodes_are_the_same_in_process_over_the_wire_restored_and_forked(address):
    local = Spread(Options()).batch(3, False)
    local.reset(np.arange(3), SEEDS)
    expected = [local.step(np.arange(3), PUSH).views[0].leaves[0] for _ in range(2)]
    async with connected(EnvironmentClient, address) as world:
        await world.open("spread3", {})
        await world.reset("a", SEEDS, "play", report_states=True)
        frame = await world.step("a", PUSH, "play")
        np.testing.assert_array_equal(frame.views[0].leaves[0], expected[0])
        await world.reset("restored", frame.states, "play")
        await world.fork("a", "forked", [2, 0, 2], "plan")
        for batch, rows in (("forked", [2, 0, 2]), ("restored", [0, 1, 2]), ("a", [0, 1, 2])):
            frame = await world.step(batch, [actions[rows] for actions in PUSH], "play")
            np.testing.assert_array_equal(frame.views[0].leaves[0], expected[1][rows])


@synchronous
async def test_wrong_calls_are_refused_and_change_nothing(address):
    async with connected(EnvironmentClient, address) as world:
        with pytest.raises(BadInput, match="not over the wire"):
            await world.open("mpe2.simple_v3", {})
        await world.open("spread3", {"max_cycles": 1})
        await world.reset("a", SEEDS, "play")
        for actions in (PUSH[:2], [np.array([1, 2])] * 3, [np.array([1, 2, 5])] * 3, [np.full(3, 0.5)] * 3):
            with pytest.raises(CallFailed, match="INVALID_ARGUMENT"):
                await world.step("a", actions, "play")
        for starts, rows in ((SEEDS, [0, 0, 1]), (SEEDS[:1], [3]), (np.zeros((1, 4)), [0])):
            with pytest.raises(CallFailed, match="INVALID_ARGUMENT"):
                await world.reset("a", starts, "play", rows)
        assert not (await world.step("a", PUSH, "play")).active.any()
        with pytest.raises(CallFailed, match="is over"):
            await world.step("a", PUSH, "play")
        await world.close_batch("a", "play")
        with pytest.raises(CallFailed, match="NOT_FOUND"):
            await world.step("a", PUSH, "play")
