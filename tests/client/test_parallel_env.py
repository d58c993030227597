import subprocess
import sys

import numpy as np
import pytest
from gymnasium.spaces import MultiBinary, MultiDiscrete
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test

import games
from checking import hosted
from marlwire import RemoteEnv
from marlwire.errors import BadInput, CallFailed, Refused
from marlwire.parallel_env import _mask
from marlwire.spec import Seat
from marlwire_services.environment.servicer import EnvironmentServicer
from support import free_port, game, served, synchronous

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(scope="module")
def address():
    with served("environment") as address:
        yield address


@synchronous
async def test_a_built_in_game_passes_pettingzoos_tests_inside_an_event_loop(address):
    env = RemoteEnv(address, "spread3")
    parallel_api_test(env)
    parallel_seed_test(lambda: RemoteEnv(address, "spread3"))
    firsts = [env.reset(seed)[0]["agent_0"].tolist() for seed in (1, None, 1, None, 2)]
    assert firsts[0] == firsts[2] != firsts[1] == firsts[3] != firsts[4] != firsts[0]
    env.close()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("leaver", {}), ("joiner", {}), ("unlike", {}), ("masked", {}), ("masked", {"in_info": True})],
)
def test_a_remote_game_plays_as_the_game_itself(name, arguments):
    with hosted(EnvironmentServicer(game(name))) as address:
        remote, local = RemoteEnv(address, env_args=arguments), getattr(games, name)(**arguments)
        parallel_api_test(remote)
        if name != "masked":  # PettingZoo's seed test ignores masks, and this game raises on an illegal move
            parallel_seed_test(lambda: RemoteEnv(address))
        np.testing.assert_equal(remote.reset(seed=3)[0], local.reset(seed=3)[0])
        while local.agents:
            moves = {
                a: np.int64(2) if name == "masked" else local.action_space(a).sample() for a in local.agents
            }
            got, expected = remote.step(moves), local.step(moves)
            np.testing.assert_equal(got[0], expected[0])
            assert all(got[1][agent] == pytest.approx(expected[1][agent]) for agent in moves)
            assert got[2:4] == expected[2:4]
            assert remote.agents == local.agents
            assert all(seen in remote.observation_space(agent) for agent, seen in got[0].items())
            assert name != "masked" or got[4]["agent_0"]["action_mask"].tolist() == [0, 0, 1]
        remote.close()


@pytest.mark.parametrize(
    ("space", "flat", "expected"),
    [
        (MultiDiscrete([2, 3]), [0, 1, 1, 0, 1], (np.int8([0, 1]), np.int8([1, 0, 1]))),
        (MultiBinary(3), [1, 0, 0, 1, 1, 1], np.int8([0, 1, 2])),
    ],
)
def test_masks_have_gymnasiums_form(space, flat, expected):
    mask = _mask(Seat("a", space, space), np.array(flat, bool))
    assert data_equivalence(mask, expected) and space.sample(mask) in space


def test_one_game_at_a_time(address):
    first = RemoteEnv(address, "spread2")
    first.reset()
    with pytest.raises(BadInput, match="serves one game at a time"):
        RemoteEnv(address, "spread3")
    assert set(first.step({"agent_0": 1, "agent_1": 0})[1]) == {"agent_0", "agent_1"}
    taker = f"import marlwire; marlwire.RemoteEnv({address!r}, 'spread5').reset()"
    subprocess.run([sys.executable, "-c", taker], check=True, timeout=60)
    with pytest.raises(CallFailed, match="another run has taken it"):
        first.reset()
    second = RemoteEnv(address, "spread3")
    first.close()
    assert len(second.reset()[0]) == 3
    second.close()


def test_bad_input_is_named(address):
    with pytest.raises(CallFailed, match=r"the environment at .* is unreachable"):
        RemoteEnv(f"127.0.0.1:{free_port()}", "spread2")
    with pytest.raises(BadInput, match="the nearest is 'spread3'"):
        RemoteEnv(address, "spraed3")
    env = RemoteEnv(address, "spread2")
    with pytest.raises(Refused, match="call reset"):
        env.step({})
    env.reset()
    with pytest.raises(BadInput, match="no action for agent_1"):
        env.step({"agent_0": 0})
    with pytest.raises(BadInput, match=r"actions of agent_1: expected values in Discrete\(5\), not 5"):
        env.step({"agent_0": 0, "agent_1": 5})
    env.close()
    with pytest.raises(Refused, match="closed"):
        env.reset()
