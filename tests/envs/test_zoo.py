import random
import sys
from pathlib import Path

import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Text
from mpe2 import simple_speaker_listener_v4
from pettingzoo.test import parallel_api_test

import games
from marlwire import spaces
from marlwire.errors import BadInput, MarlwireError
from marlwire.plugins import load
from marlwire_envs.spread import Options, Spread
from marlwire_envs.zoo import open_game

GAMES = games.__file__
EXAMPLE = f"{Path(GAMES).parents[1]}/examples/own_game.py:make"


@pytest.fixture
def adapt(monkeypatch):
    """Opens whatever a function makes."""

    def opened(factory):
        monkeypatch.setattr(games, "made", factory, raising=False)
        return open_game("games:made", {})

    return opened


def variant(base=games.Small, **methods):
    return type("Variant", (base,), methods)


def play(game, seeds=(7,), action=0, batch=None):
    """The frames of episodes that end together."""
    batch, rows = batch or game.batch(len(seeds), False), np.arange(len(seeds))
    frames = [batch.reset(rows, np.array(seeds, np.uint64))]
    actions = [np.full((len(rows), *seat.action_space.shape), action) for seat in game.spec.seats]
    while frames[-1].active.any():
        frames.append(batch.step(rows, actions))
    return frames


def failure(call, *arguments, kind=MarlwireError, **keywords):
    with pytest.raises(kind) as caught:
        call(*arguments, **keywords)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_a_leaver_gets_its_last_reward_and_observation_and_the_others_go_on():
    frames = play(open_game(f"{GAMES}:leaver", {}))
    assert sum(frame.rewards for frame in frames).tolist() == [[10, 7, 10]]
    assert sum(frame.active for frame in frames).tolist() == [[10, 3, 10]]
    assert np.argwhere([frame.terminated[0] for frame in frames]).tolist() == [[3, 1]]
    assert [frame.views[1].leaves[0].item() for frame in frames[2:5]] == [2, 3, 0]


def test_a_seat_may_join_later():
    frames = play(open_game(f"{GAMES}:joiner", {}))
    assert [frame.active[0, 1] for frame in frames] == [0, 0, 1, 1, 1, 0]
    assert sum(frame.rewards for frame in frames).tolist() == [[5, 3]]


@pytest.mark.parametrize("terminate", [False, True])
def test_the_two_endings_stay_distinct(terminate):
    *_, last = frames = play(open_game(f"{GAMES}:constant", {"terminate": terminate}))
    assert len(frames) == 6
    assert last.terminated.tolist() == [[terminate] * 2]


def test_a_game_that_keeps_its_agents_and_omits_their_last_observations(adapt):
    def step(self, actions):
        observations, *rest = games.Small.step(self, actions)
        over, self.agents = not self.agents, self.possible_agents
        return {} if over else observations, *rest

    assert [frame.views[0].leaves[0].item() for frame in play(adapt(variant(step=step)))] == [
        0,
        1,
        2,
        3,
        4,
        4,
    ]


@pytest.mark.parametrize("in_info", [False, True])
def test_masks(in_info):
    game = open_game(f"{GAMES}:masked", {"in_info": in_info})
    assert all(seat.masked for seat in game.spec.seats)
    for frame in play(game, action=2):
        assert frame.views[1].mask.tolist() == [[False, False, True]]
        assert len(frame.views[1].leaves) == (1 if in_info else 2)
    empty = open_game(f"{GAMES}:masked", {"in_info": in_info, "all_zero": True})
    assert "seed 7, reset: agent_0's action_mask allows no action" in failure(play, empty)


@pytest.mark.parametrize(
    ("space", "mask", "expected"),
    [
        (MultiDiscrete([2, 3]), (np.array([1, 0]), np.array([1, 0, 1])), [1, 0, 1, 0, 1]),
        (MultiBinary(3), np.array([0, 1, 2]), [1, 0, 0, 1, 1, 1]),
        (Discrete(2), [1, 0], [1, 0]),
    ],
)
def test_mask_forms_for_a_late_seat_too(adapt, space, mask, expected):
    kind = variant(games.Joiner, info=lambda self, agent: {"action_mask": mask})
    masks = [frame.views[1].mask[0].tolist() for frame in play(adapt(lambda: kind(does=space)))]
    assert masks[1:3] == [[1] * len(expected), expected]


def test_an_empty_last_mask_becomes_filler(adapt):
    kind = variant(info=lambda self, agent: {"action_mask": [self.time < 5, 0]})
    assert play(adapt(kind))[-1].views[0].mask.all()


def test_unlike_seats_round_trip_and_actions_are_cast():
    game, env = open_game(f"{GAMES}:unlike", {}), games.unlike()
    batch, rows = game.batch(3, False), np.array([0, 2])
    frame, (expected, _) = batch.reset(rows, np.array([1, 2], np.uint64)), env.reset(seed=2)
    for seat, view in zip(game.spec.seats, frame.views, strict=True):
        space = seat.observation_space
        np.testing.assert_equal(spaces.nest(space, iter(view[1].leaves)), expected[seat.name])
        assert [leaf.dtype for leaf in view.leaves] == [leaf.dtype for leaf in spaces.leaves(space)]
    frame = batch.step(rows[1:], [np.full((1, 2), 0.5), np.array([[2, 0]], np.int32)])
    assert frame.rewards.tolist() == [[1, 1]]


@pytest.mark.parametrize(("nan", "cause"), [(False, "RuntimeError: the solver diverged"), (True, "is nan")])
def test_a_failure_names_episode_and_step(nan, cause):
    message = failure(play, open_game(f"{GAMES}:failing", {"nan": nan}))
    assert "seed 7, step 4" in message
    assert cause in message


@pytest.mark.parametrize(
    ("space", "good", "bad", "expected"),
    [
        (Box(0, 1, (2,)), [0, 1], [0], "has shape (1,), not (2,)"),
        (Box(0, 1, (2,)), [0, 1], [0, np.inf], "holds NaN or infinity"),
        (Box(0, 9, (1,), np.uint8), [1.0], [np.nan], "holds NaN or infinity"),
        (Discrete(2, start=1), 2, 0, "is outside its space"),
        (Dict(a=Discrete(2)), {"a": 1}, {"b": 1}, "does not fit its space (KeyError('a'))"),
    ],
)
def test_a_bad_observation_names_its_own_episode(adapt, space, good, bad, expected):
    def observe(self, agent):
        return bad if (self.rng.bit_generator.seed_seq.entropy, self.time) == (8, 2) else good

    game = adapt(lambda: variant(observe=observe)(sees=space))
    assert f"seed 8, step 2: agent_0's observation {expected}" in failure(play, game, (7, 8, 9))


@pytest.mark.parametrize(
    ("info", "expected"),
    [
        (lambda self, agent: {"action_mask": [1, 1, 1]}, "has 3 entries, not 2"),
        (lambda self, agent: {"action_mask": [1, 0]} if self.time else {}, "the infos from reset"),
    ],
)
def test_a_mask_is_never_dropped(adapt, info, expected):
    assert expected in failure(play, adapt(variant(info=info)))


@pytest.mark.parametrize("draw", [random.random, np.random.random])
def test_global_generators_follow_the_episode_and_are_put_back(adapt, draw):
    def create():
        offset = draw()
        return variant(reward=lambda *_: offset + draw())()

    def rewards(*seeds):
        return np.array([frame.rewards[:, 0] for frame in play(game, seeds)[1:]]).T.tolist()

    game = adapt(create)
    random.seed(1), np.random.seed(1)
    untouched = draw()
    random.seed(1), np.random.seed(1)
    high, seven, eight = rewards(2**63 + 7, 7, 8)
    assert draw() == untouched
    assert rewards(7) == [seven]
    assert len({*high, *seven, *eight}) == 15


def test_copies_are_made_lazily_reused_and_closed(adapt):
    made, closed = [], []
    kind = variant(close=lambda self: closed.append(self))
    game = adapt(lambda: made.append(kind()) or made[-1])
    batch = game.batch(100, False)
    for _ in range(2):
        play(game, (1, 2), batch=batch)
    assert (len(made), len(closed)) == (3, 1)
    batch.close()
    assert set(closed) == set(made)


def test_a_factory_must_make_new_copies(adapt):
    only = games.Small()
    assert "a new game each time" in failure(play, adapt(lambda: only), (1, 2))


@pytest.mark.parametrize("factory", ["", ":env"])
def test_an_installed_game_plays_as_it_does_alone(factory):
    game = open_game(f"mpe2.simple_speaker_listener_v4{factory}", {"max_cycles": 4})
    env = simple_speaker_listener_v4.parallel_env(max_cycles=4)
    env.reset(seed=7)
    for frame in play(game, (2**64 - 1, 7), action=1)[1:]:
        observations, rewards, *_ = env.step(dict.fromkeys(env.agents, 1))
        for seat, name in enumerate(game.spec.names):
            np.testing.assert_array_equal(frame.views[seat].leaves[0][1], observations[name])
            assert frame.rewards[1, seat] == np.float32(rewards[name])
    assert not env.agents


def test_a_marlwire_game_is_used_as_it_is(adapt):
    game = Spread(Options())
    assert adapt(lambda: game) is game


def test_the_example_follows_the_parallel_api():
    parallel_api_test(load(EXAMPLE)(), num_cycles=30)
    assert len(play(open_game(EXAMPLE, {"length": 99, "max_steps": 3}))) == 4


@pytest.mark.parametrize(
    ("reference", "arguments", "expected"),
    [
        ("games:turns", {}, "only simultaneous moves are supported"),
        ("pettingzoo.classic.tictactoe_v3", {}, "only simultaneous moves are supported"),
        ("pettingzoo.mpe.simple_spread_v3", {}, "(pip install mpe2); use mpe2.simple_spread_v4"),
        ("mpe2.simple_tagg_v4", {}, "the nearest is 'mpe2.simple_tag_v4'"),
        ("mpe2.simple_tag_v4", {"max_cycle": 3}, "the nearest is 'max_cycles'"),
        ("pettingzoo.sisl.pursuit_v6", {"n_evader": 3}, "the nearest is 'n_evaders'"),
        ("games:matching", {"agent": 3}, "the nearest is 'agents'"),
        ("games:matching", {"agents": "two"}, "games.py, line"),
        ("games:matching", {"agents": 0}, "one or more distinct names"),
        ("games:Small", {"does": Dict(a=Discrete(2))}, "agent_0's action space is a Dict"),
        ("games:Small", {"sees": Text(3)}, "Text spaces are not supported"),
        ("games", {}, "games:make"),
        ("games:np", {}, "not a function or class"),
        ("builtins:dict", {}, "not a PettingZoo ParallelEnv"),
        ("absent_package.game_v0", {}, "pip install absent_package"),
    ],
)
def test_refusals(reference, arguments, expected):
    assert expected in failure(open_game, reference, arguments, kind=BadInput)


def test_a_missing_dependency_gets_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pymunk", None)
    message = failure(open_game, "pettingzoo.butterfly.pistonball_v6", {})
    assert "pip install 'pettingzoo[butterfly]'" in message
