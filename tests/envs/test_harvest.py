import numpy as np
import pytest

from marlwire.errors import BadInput
from marlwire_envs.catalogue import open_built_in
from marlwire_envs.harvest.orchard import (
    APPLE,
    BACK,
    EMPTY,
    FORWARD,
    IDLE,
    LEFT,
    OTHER,
    RIGHT,
    SELF,
    TAG,
    TURN_LEFT,
    TURN_RIGHT,
    WALL,
)
from marlwire_envs.seeding import uniform

DIRECTIONS = [(0, -1), (1, 0), (0, 1), (-1, 0)]
TREES = [(x, y) for y in range(9) for x in range(11) if abs(x - 5) + abs(y - 4) <= 2]
UNSWAPPED = 0  # a seed that puts player_0 in the corner


class Reference:
    """One episode, a rule at a time."""

    def __init__(self, seed, regrowth):
        self.seed, self.regrowth, self.time = np.array([seed], np.uint64), regrowth, 0
        self.at = [(1, 0), (0, 0)] if uniform(self.seed, 1)[0, 0] < 0.5 else [(0, 0), (1, 0)]
        self.facing, self.back_at, self.eaten_at = [0, 0], [None, None], {}
        self.duels = self.tags = 0

    def point(self, i, right, ahead):
        (x, y), (dx, dy) = self.at[i], DIRECTIONS[self.facing[i]]
        return x + ahead * dx - right * dy, y + ahead * dy + right * dx

    def view(self, i):
        seen = np.full((10, 10), EMPTY)
        for sideways, ahead in np.ndindex(10, 10) if self.at[i] else ():
            x, y = point = self.point(i, sideways - 5, ahead)
            if point in self.at:
                seen[sideways, ahead] = SELF if point == self.at[i] else OTHER
            elif point in TREES and point not in self.eaten_at:
                seen[sideways, ahead] = APPLE
            elif -1 <= x <= 11 and -1 <= y <= 9 and (x in (-1, 11) or y in (-1, 9)):
                seen[sideways, ahead] = WALL
        return seen

    def step(self, actions):
        self.time += 1
        coin, *draws = uniform(self.seed, 14, 14 * self.time)[0]
        actions = [action if self.at[i] else IDLE for i, action in enumerate(actions)]
        wanted = list(self.at)
        for i, action in enumerate(actions):
            if action < 4:
                x, y = self.point(i, *{FORWARD: (0, 1), RIGHT: (1, 0), BACK: (0, -1), LEFT: (-1, 0)}[action])
                if 0 <= x < 11 and 0 <= y < 9:
                    wanted[i] = x, y
        if wanted[0] != wanted[1]:
            self.at = wanted
        hit, aimed = None, 0
        for i in (1, 0) if coin < 0.5 else (0, 1):
            if actions[i] == TAG and self.at[1 - i] in [self.point(i, right, 1) for right in (-1, 0, 1)]:
                aimed += 1
                hit = 1 - i if hit is None else hit
        self.tags, self.duels = self.tags + (aimed > 0), self.duels + (aimed == 2)
        for i, action in enumerate(actions):
            if i != hit:
                self.facing[i] = (self.facing[i] + (action == TURN_RIGHT) - (action == TURN_LEFT)) % 4
        views = [self.view(0), self.view(1)]

        standing = [tree for tree in TREES if tree not in self.eaten_at]
        for tree, when in list(self.eaten_at.items()):
            near = sum((x - tree[0]) ** 2 + (y - tree[1]) ** 2 <= 4 for x, y in standing)
            if draws[TREES.index(tree)] < self.regrowth * near if self.regrowth else self.time == when + 16:
                del self.eaten_at[tree]
        rewards = [point in TREES and point not in self.eaten_at for point in self.at]
        self.eaten_at |= {point: self.time for point, ate in zip(self.at, rewards, strict=True) if ate}
        if hit is not None:
            self.at[hit], self.back_at[hit] = None, self.time + 9
        for i in (0, 1):
            if self.back_at[i] == self.time:
                self.at[i] = (1, 0) if (0, 0) in self.at else (0, 0)
        return views, rewards


def play(first, second=(), name="harvest-timer", **options):
    """The frames of one episode, in which a player with no actions left idles."""
    batch, row = open_built_in(name, options).batch(1, False), np.arange(1)
    frames = [batch.reset(row, np.array([UNSWAPPED], np.uint64))]
    for step in range(max(len(first), len(second))):
        actions = [np.array([plan[step] if step < len(plan) else IDLE]) for plan in (first, second)]
        frames.append(batch.step(row, actions))
    return frames


def seen(frame, seat):
    return frame.views[seat].leaves[0][0]


@pytest.mark.parametrize(("name", "options"), [("harvest-timer", {}), ("harvest", {"regrowth": 0.03})])
def test_agrees_with_the_slow_reference(name, options):
    rng, rows = np.random.default_rng(0), 2 * np.arange(16)
    seeds = rng.integers(2**64, size=16, dtype=np.uint64)
    game = open_built_in(name, options)
    batch, references = game.batch(32, False), [Reference(seed, options.get("regrowth")) for seed in seeds]
    frame, apples, tags = batch.reset(rows, seeds), 0, 0
    for row, reference in enumerate(references):
        np.testing.assert_array_equal(frame.views[1].leaves[0][row], reference.view(1))
    for step in range(100):
        assert frame.active.all()
        actions = rng.choice(8, size=(2, 16), p=[0.11] * 6 + [0.3, 0.04])
        if step < 8:  # half go to the orchard, and the rest face each other
            actions[:, :8] = [BACK, RIGHT][step % 2]
            actions[:, 8:] = [[TURN_RIGHT], [TURN_LEFT]] if step == 0 else TAG
        frame = batch.step(rows, list(actions))
        apples, tags = apples + frame.rewards.sum(), tags + frame.metrics["tag_rate"].sum()
        for row, reference in enumerate(references):
            views, rewards = reference.step(actions[:, row])
            assert np.array_equal([view.leaves[0][row] for view in frame.views], views)
            assert frame.rewards[row].tolist() == rewards
            assert frame.metrics["apples_standing"][row] == 13 - len(reference.eaten_at)
    assert apples > 50 and sum(reference.duels for reference in references) >= 2
    assert tags == sum(reference.tags for reference in references) > 15
    assert not frame.active.any() and not frame.terminated.any()
    assert seen(frame, 0) in game.spec.seats[0].observation_space


def test_the_first_view_by_hand():
    expected = np.full((10, 10), EMPTY)
    expected[4:, 1] = expected[4, 0] = WALL
    expected[5, 0], expected[6, 0] = SELF, OTHER
    np.testing.assert_array_equal(seen(play([])[0], 0), expected)


def test_an_apple_is_edible_again_after_16_steps_and_visible_a_step_later():
    to_the_west_apple = [BACK] * 4 + [RIGHT] * 3
    frames = play(to_the_west_apple + [IDLE] * 33)
    assert [step for step, frame in enumerate(frames) if frame.rewards[0, 0]] == [7, 23, 39]
    frames = play([*to_the_west_apple, LEFT] + [IDLE] * 17)
    assert [step for step in range(8, 26) if seen(frames[step], 0)[6, 0] == APPLE] == [24, 25]


def test_a_tag_costs_nine_actions_and_the_first_free_spawn_is_taken():
    frames = play([TURN_RIGHT, TAG], [IDLE, TURN_LEFT] + [BACK] * 10)
    assert [step for step, frame in enumerate(frames) if not seen(frame, 1).any()] == list(range(3, 12))
    assert OTHER not in seen(frames[3], 0)
    assert seen(frames[12], 0)[6, 1] == OTHER  # back at (1, 0), still facing up, then one step down


def test_players_may_swap_places_but_not_share_one():
    assert seen(play([RIGHT], [LEFT])[-1], 0)[4, 0] == OTHER
    assert seen(play([RIGHT], [IDLE])[-1], 0)[6, 0] == OTHER
    assert seen(play([IDLE, RIGHT], [RIGHT, LEFT])[-1], 0)[7, 0] == OTHER


def test_a_saved_state_continues_in_another_batch_and_row():
    game, rng = open_built_in("harvest", {}), np.random.default_rng(1)
    first, second, rows = game.batch(40, False), game.batch(41, False), np.arange(40)
    frame = first.reset(rows, rng.integers(2**64, size=40, dtype=np.uint64))
    for step in range(100):
        restored = second.restore(rows + 1, first.save(rows))
        np.testing.assert_array_equal(restored.views[0].leaves[0], frame.views[0].leaves[0])
        actions = list(rng.integers(8, size=(2, 40)) if step > 7 else np.full((2, 40), BACK - step % 2))
        frame = first.step(rows, actions)
        second.step(rows + 1, actions)
        np.testing.assert_array_equal(second.save(rows + 1), first.save(rows))
    for wrong in (first.save(rows), np.zeros((40, 3)), np.full((40, 35), np.nan)):
        with pytest.raises(BadInput, match="not the state of an unfinished episode"):
            second.restore(rows, wrong)


def test_the_timer_has_no_regrowth_rate():
    with pytest.raises(BadInput, match=r"unknown setting 'env_args\.regrowth'"):
        open_built_in("harvest-timer", {"regrowth": 0.1})
