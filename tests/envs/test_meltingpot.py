import subprocess
import sys

import numpy as np
import pytest

from marlwire import spaces
from marlwire.errors import BadInput
from marlwire_envs.catalogue import family, open_built_in
from marlwire_envs.meltingpot import install

pytestmark = pytest.mark.skipif(not install.supported(), reason=install.UNSUPPORTED)

APPLE, SELF, OPPONENT = (214, 88, 88), (50, 100, 200), (125, 50, 200)
FORWARD = 1


def play(batch, seed, row=0):
    """The frames of an episode, and the random actions between them."""
    rng, rows = np.random.default_rng(0), np.array([row])
    frames, actions = [batch.reset(rows, np.array([seed], np.uint64))], []
    while frames[-1].active.any():
        actions.append(rng.integers(8, size=(2, 1)))
        frames.append(batch.step(rows, list(actions[-1])))
    return frames, np.array(actions)[..., 0]


def pixels(frames):
    """[step, seat, height, width, 3]"""
    return np.array([[view.leaves[-1][0] for view in frame.views] for frame in frames])


@pytest.fixture(scope="module")
def harvest():
    return play(open_built_in("harvest-rgb", {}).batch(1, False), seed=1)


@pytest.mark.parametrize("name", ["harvest-rgb", "scissors"])
def test_a_seed_repeats_whatever_ran_before_and_whichever_row(name):
    batch = open_built_in(name, {"max_steps": 150}).batch(3, False)
    first, other, *again = (
        pixels(play(batch, *start)[0]) for start in [(7, 0), (2**63 + 7, 0), (7, 0), (7, 2)]
    )
    assert not np.array_equal(first, other)
    np.testing.assert_array_equal(again, [first, first])


def test_a_seed_repeats_in_another_process_which_loads_no_heavy_library(harvest):
    program = (
        "import runpy, sys; tests = runpy.run_path(sys.argv[1]);"
        "frames, _ = tests['play'](tests['open_built_in']('harvest-rgb', {}).batch(1, False), seed=1);"
        "assert not {'tensorflow', 'jax', 'torch'} & set(sys.modules);"
        "sys.stdout.buffer.write(tests['pixels'](frames).tobytes())"
    )
    assert subprocess.check_output([sys.executable, "-c", program, __file__]) == pixels(harvest[0]).tobytes()


def test_each_seat_is_paid_for_the_apples_that_it_walks_into(harvest):
    frames, actions = harvest
    seen, rewards = pixels(frames), np.array([frame.rewards[0] for frame in frames[1:]])
    eats = (seen[:-1, :, 8, 5] == APPLE).all(-1) & (actions == FORWARD)
    assert eats.any(0).all() and (rewards[eats] == 1).all()
    assert len(frames) == 501 and not any(frame.terminated.any() for frame in frames)


def test_both_seats_see_the_same_colours():
    game = open_built_in("harvest-rgb", {})
    assert game.spec.symmetric and not open_built_in("harvest-rgb", {"players": 3}).spec.symmetric
    rows = np.arange(1)
    batch, met = game.batch(1, False), np.zeros(2, bool)
    for seed in range(40):
        batch.reset(rows, np.array([seed], np.uint64))
        seen = pixels([batch.step(rows, [np.array([5])] * 2) for _ in range(4)])  # a full turn
        assert ((seen == SELF).all(-1).sum((2, 3)) == 1).all()
        met |= (seen == OPPONENT).all(-1).any((0, 2, 3))
        if met.all():
            break
    assert met.all()


def test_scissors_ends_by_termination_with_opposite_payoffs():
    batch = open_built_in("scissors", {"max_steps": 10**6}).batch(1, False)
    episodes = [play(batch, seed)[0] for seed in range(8)]
    totals = np.array([sum(frame.rewards[0] for frame in frames) for frames in episodes])
    assert totals.any() and not totals.sum(1).any()
    lengths = [len(frames) - 1 for frames in episodes]
    assert min(lengths) < max(lengths) == 1000  # the substrate's own limit
    assert [frames[-1].terminated.all() for frames in episodes] == [length < 1000 for length in lengths]


def test_scissors_pays_what_the_two_inventories_that_it_shows_earn():
    frames, _ = play(open_built_in("scissors", {}).batch(1, False), seed=0)
    inventories = np.array([[view.leaves[0][0] for view in frame.views] for frame in frames])
    own, other = (held / held.sum() for held in inventories.max(0))
    payoff = 10 * own @ np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) @ other
    assert payoff and sum(frame.rewards[0, 0] for frame in frames) == pytest.approx(payoff, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "options", "players", "shapes", "actions"),
    [
        ("scissors", {}, 2, [(3,), (5, 5, 3)], 8),
        ("harvest-rgb", {"sprite_size": 8}, 2, [(88, 88, 3)], 8),
        ("harvest-rgb", {"observations": ["rgb", "ready_to_shoot"]}, 2, [(), (11, 11, 3)], 8),
        ("meltingpot:clean_up", {"players": 3}, 3, [(), (11, 11, 3)], 9),
        ("meltingpot:coins", {}, 2, [(11, 11, 3)], 7),
    ],
)
def test_spaces_and_pictures(name, options, players, shapes, actions):
    game, rows = open_built_in(name, options), np.arange(1)
    assert family(name) == "meltingpot"
    leaves = [spaces.leaves(seat.observation_space) for seat in game.spec.seats]
    assert [[leaf.shape for leaf in own] for own in leaves] == [shapes] * players
    assert [seat.action_space.n for seat in game.spec.seats] == [actions] * players
    batch = game.batch(1, False)
    batch.reset(rows, rows.astype(np.uint64))
    before, frame = batch.draw(rows), batch.step(rows, [np.array([FORWARD])] * players)
    assert all(seen[0, ...] in leaf for seen, leaf in zip(frame.views[-1].leaves, leaves[-1], strict=True))
    assert 160 < max(before.shape) <= 320 and before.dtype == np.uint8
    assert (batch.draw(rows) != before).any()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("meltingpot:cleanup", {}, "the nearest is 'clean_up'"),
        ("scissors", {"players": 40}, "has no map for 40 players"),
        ("meltingpot:daycare", {"players": 3}, "takes its own 2 players"),
        ("scissors", {"observations": ["INTERACTION_INVENTORIES"]}, "observation 'INTERACTION_INV"),
        ("scissors", {"sprite": 8}, "the nearest is 'env_args.sprite_size'"),
    ],
)
def test_wrong_options_are_named(name, options, message):
    with pytest.raises(BadInput, match=message):
        open_built_in(name, options)


def test_without_the_extra_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "dmlab2d", None)
    with pytest.raises(BadInput, match=r"run: .*python.* -m marlwire_envs\.meltingpot\.install$"):
        open_built_in("scissors", {})


def test_a_platform_without_a_wheel_is_skipped_with_a_message(monkeypatch, capsys):
    monkeypatch.setattr(install, "PLATFORMS", ())
    assert install.main() == 0
    assert "Skipping Melting Pot" in capsys.readouterr().out
    monkeypatch.setitem(sys.modules, "dmlab2d", None)
    with pytest.raises(BadInput, match="cannot run here"):
        open_built_in("scissors", {})
