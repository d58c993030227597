import numpy as np
import pytest
from mpe2 import simple_spread_v4

from marlwire_envs.seeding import uniform
from marlwire_envs.spread import Options, Spread


def state_of(world):
    parts = [a.state.p_pos for a in world.agents] + [a.state.p_vel for a in world.agents]
    return np.concatenate([*parts, *(mark.state.p_pos for mark in world.landmarks), [0]])


@pytest.mark.parametrize(("agents", "local_ratio"), [(2, 0.5), (3, 0.5), (5, 0.2)])
def test_agrees_with_mpe2_collisions_included(agents, local_ratio):
    rng = np.random.default_rng(0)
    references = [simple_spread_v4.parallel_env(N=agents, local_ratio=local_ratio) for _ in range(6)]
    for seed, reference in enumerate(references):
        reference.reset(seed=seed)
        for agent in reference.unwrapped.world.agents:
            agent.state.p_pos *= 0.3
    game, rows = Spread(Options(agents=agents, local_ratio=local_ratio)), np.arange(6)
    batch = game.batch(6, False)
    batch.restore(rows, np.stack([state_of(r.unwrapped.world) for r in references]))
    collisions = 0
    for _ in range(25):
        actions = rng.integers(5, size=(agents, 6))
        frame = batch.step(rows, list(actions))
        collisions += frame.metrics["collision_rate"].sum()
        for row, reference in enumerate(references):
            seen, rewards, terminated, truncated, _ = reference.step(
                dict(zip(game.spec.names, actions[:, row], strict=True))
            )
            for i, name in enumerate(game.spec.names):
                np.testing.assert_allclose(frame.views[i].leaves[0][row], seen[name], atol=1e-5, rtol=0)
                assert frame.rewards[row, i] == pytest.approx(rewards[name], abs=1e-5)
                assert frame.terminated[row, i] == terminated[name]
                assert frame.active[row, i] != truncated[name]
    assert collisions >= 5
    assert not frame.active.any()


def test_a_saved_state_continues_in_another_batch_and_row():
    game = Spread(Options())
    first, second = game.batch(4, False), game.batch(9, False)
    push = [np.array([1, 2, 3, 4])] * 3
    first.reset(np.arange(4), np.arange(4))
    first.step(np.arange(4), push)
    second.restore(np.array([7]), first.save(np.array([2])))
    for _ in range(24):
        expected = first.step(np.arange(4), push)
        frame = second.step(np.array([7]), [np.array([3])] * 3)
        np.testing.assert_array_equal(frame.views[1].leaves[0][0], expected.views[1].leaves[0][2])
    assert not frame.active.any()


def test_seed_streams_are_splitmix64():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    seeds = np.array([1234567], np.uint64)
    np.testing.assert_allclose(uniform(seeds, 3)[0], np.array(published) / 2.0**64, rtol=1e-14)
    assert uniform(seeds, 1, first=2)[0, 0] == uniform(seeds, 3)[0, 2]
