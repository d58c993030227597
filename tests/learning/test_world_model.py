import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Discrete, MultiDiscrete

from marlwire.data import History, View
from marlwire.errors import BadInput
from marlwire.spec import GameSpec, Seat
from marlwire_services.learning.parts import Tiles
from marlwire_services.learning.settings import WorldModelSettings
from marlwire_services.learning.world_model import WorldModel
from marlwire_services.runner.episodes import Episodes
from marlwire_services.world_model.imagined import Imagined

RNG = np.random.default_rng(0)


def episodes(first, law, steps, count=64):
    """Two seats with two actions each. `law` gives the next observations, the rewards, and who ends."""
    seen, actions, rewards, ended = [first(count)], RNG.integers(2, size=(2, steps, count)), [], []
    for t in range(steps):
        for kept, value in zip((seen, rewards, ended), law(seen, actions[:, t]), strict=True):
            kept.append(value)
    active = np.concatenate([np.ones((1, count, 2), bool), ~np.logical_or.accumulate(ended)])
    views = [View([np.stack([frame[i] for frame in seen])]) for i in range(2)]
    return History(views, list(actions), active, np.float32(rewards), np.array(ended) & active[:-1])


def trained(space, make, updates):
    game = GameSpec(tuple(Seat(name, space, Discrete(2)) for name in "ab"))
    model = WorldModel(game, WorldModelSettings(width=64, memory=16, learning_rate=0.01), seed=0)
    for _ in range(updates):
        model.learn(make())
    return model


def first_frames(history, frames=1):
    cut = [[a[: frames - 1] for a in history.actions], history.active[:frames]]
    return History(
        [v[:frames] for v in history.views],
        *cut,
        history.rewards[: frames - 1],
        history.terminated[: frames - 1],
    )


def test_it_learns_that_an_action_shifts_a_grid_and_pays_each_seat_apart():
    def law(seen, actions):
        moved = [
            np.where(a[:, None, None], np.roll(grid, 1, 1), grid)
            for grid, a in zip(seen[-1], actions, strict=True)
        ]
        return moved, np.stack([actions[1], -actions[0]], 1), np.zeros(actions.T.shape, bool)

    def make():
        return episodes(lambda n: RNG.integers(3, size=(2, n, 4, 4)), law, steps=2)

    model, truth = trained(MultiDiscrete(np.full((4, 4), 3)), make, 80), make()
    figures = model.measure(truth)
    assert (
        min(figures[name] for name in ("accuracy", "recall_2", "reward_recall_-1", "reward_recall_1")) > 0.99
    )
    frame = Imagined(model, first_frames(truth), 0).step(np.arange(64), [a[0] for a in truth.actions])
    assert (frame.views[1].leaves[0] == truth.views[1].leaves[0][1]).mean() > 0.97
    assert frame.rewards == pytest.approx(truth.rewards[0], abs=0.2)


def test_it_learns_a_rare_rule_of_a_cell_and_an_action():
    """A seat's view goes blank when the other acts with its figure in one of two places: 1 step in 50."""

    def figures(count):
        return (RNG.integers(50, size=(2, count, 1)) == np.arange(50)).reshape(2, count, 5, 10).astype(int)

    def law(seen, actions):
        hit = (seen[-1][:, :, 2, :2].any(2) & (actions == 1))[::-1]
        return seen[-1] * ~hit[..., None, None], np.zeros(hit.T.shape), np.zeros(hit.T.shape, bool)

    model = trained(MultiDiscrete(np.full((5, 10), 2)), lambda: episodes(figures, law, steps=1), 150)
    truth = episodes(figures, law, steps=1, count=2000)
    frame = Imagined(model, first_frames(truth), 0).step(np.arange(2000), [a[0] for a in truth.actions])
    kept, shown = truth.views[0].leaves[0][1].any((1, 2)), frame.views[0].leaves[0].any((1, 2))
    assert shown[~kept].mean() < 0.3 and shown[kept].mean() > 0.97


def test_it_remembers_and_knows_when_an_episode_ends():
    """Only the first observation shows a number, and the second step pays it and ends the episode."""

    def law(seen, actions):
        last = len(seen) == 2
        return np.zeros_like(seen[0]), seen[0][..., 0].T * last, np.full(actions.T.shape, last)

    def make():
        return episodes(lambda n: RNG.uniform(1, 2, (2, n, 1)).astype(np.float32), law, steps=2)

    model, truth = trained(Box(0, 2, (1,)), make, 200), make()
    imagined = Imagined(model, first_frames(truth, 2), 0)
    frame = imagined.fork(np.array([5, 5, 9])).step(np.arange(3), [np.zeros(3, int)] * 2)
    assert frame.rewards == pytest.approx(truth.rewards[1, [5, 5, 9]], abs=0.15)
    assert frame.terminated.all() and not frame.active.any()
    assert (
        Imagined(model, first_frames(truth), 0)
        .step(np.arange(64), [a[0] for a in truth.actions])
        .active.mean()
        > 0.95
    )


@pytest.mark.parametrize(("reward", "recalls"), [(2, {"reward_recall_0", "reward_recall_2"}), (0.3, set())])
def test_only_whole_rewards_are_classes(reward, recalls):
    def law(seen, actions):
        return seen[-1], reward * actions.T, np.zeros(actions.T.shape, bool)

    history = episodes(lambda n: np.zeros((2, n, 1), np.float32), law, steps=1)
    figures = trained(Box(0, 1, (1,)), None, updates=0).measure(history)
    assert {name for name in figures if "recall" in name} == recalls


def test_pictures_of_few_sprites_lose_nothing_and_others_get_the_nearest():
    sprites, tiles = (
        RNG.integers(200, size=(3, 8, 8, 3), dtype=np.uint8),
        Tiles(Box(0, 255, (88, 88, 3), np.uint8), 4, 1),
    )
    pictures = sprites[RNG.integers(3, size=(5, 11, 11))].swapaxes(2, 3).reshape(5, 88, 88, 3)
    tiles.meet(pictures)
    assert tiles.known == 3 and (tiles.values(tiles.code(pictures)) == pictures).all()
    assert (tiles.values(tiles.code(pictures + 1)) == pictures).all()


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has the device")
def test_an_absent_device_is_named():
    with pytest.raises(BadInput, match="cannot use the device 'cuda'"):
        WorldModel(GameSpec((Seat("a", Discrete(2), Discrete(2)),)), WorldModelSettings(device="cuda"), 0)


def test_remembered_sequences_never_join_two_episodes():
    time = np.arange(5)[:, None] + np.array([0, 100])
    active = (time % 100 < [4, 2])[..., None]
    store = Episodes(100)
    store.add(
        History([View([time])], [time[:-1]], active, 1.0 * time[:-1, :, None], ~active[1:]),
        np.zeros((2, 1)),
        True,
    )
    drawn = store.sequences(200, 3, RNG)
    seen, acted = drawn.views[0].leaves[0], drawn.active[:-1, :, 0]
    assert set(seen[:-1][acted]) == {0, 1, 2, 3, 100, 101} and (np.diff(seen, axis=0)[acted] == 1).all()
    starts = store.starts(50, 2, 2, RNG)
    pasts = {
        tuple(np.where(a, s, -1))
        for s, a in zip(starts.views[0].leaves[0].T, starts.active[..., 0].T, strict=True)
    }
    assert pasts == {(-1, -1, 100), (-1, 100, 101)}
    assert set(store.starts(50, 0, None, RNG).views[0].leaves[0].flat) == {0, 100}
