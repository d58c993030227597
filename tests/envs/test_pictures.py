import numpy as np
import pytest
from mpe2 import simple_spread_v4
from PIL import ImageColor

import games
from marlwire_envs import pictures
from marlwire_envs.catalogue import open_built_in
from marlwire_envs.harvest import orchard
from marlwire_envs.voltage.picture import picture as voltage_picture
from marlwire_envs.zoo import open_game

ROW = np.array([1])


def started(game, seed=0):
    batch = game.batch(2, False)
    batch.reset(ROW, np.array([seed], np.uint64))
    return batch


def painted(picture, colour):
    return (np.asarray(picture) == ImageColor.getrgb(colour)).all(-1)


def test_spread_draws_agents_and_landmarks_where_they_are():
    batch = open_built_in("spread2", {}).batch(2, False)
    batch.restore(ROW, np.array([[0.75, 0.75, 0, 0, *[0] * 4, -0.75, 0, 0, -0.75, 0]]))
    [picture] = batch.draw(ROW)
    assert painted(picture, pictures.SEATS[0])[80, 240] and painted(picture, pictures.SEATS[1])[160, 160]
    assert painted(picture, pictures.INK)[[160, 240], [80, 160]].all()


def test_harvest_draws_apples_players_and_a_hit():
    batch = started(open_built_in("harvest", {}))
    shots = []
    for action in (orchard.TURN_RIGHT, orchard.TAG, orchard.IDLE):
        batch.step(ROW, [np.array([action]), np.array([orchard.IDLE])])
        shots.append(batch.draw(ROW)[0][12::24, 12::24])  # the middle of each cell
    assert painted(shots[0], pictures.RED).sum() == 13
    assert [painted(shot, pictures.SEATS[1])[1, 2] for shot in shots] == [True, True, False]
    assert [painted(shot, pictures.PAPER)[2, 2] for shot in shots] == [True, False, True]


def test_voltage_marks_the_buses_outside_the_band():
    picture = voltage_picture(np.array([1.0, 1.04, 1.07]), np.array([1]))
    (band, _), (red, across) = (np.nonzero(painted(picture, c)) for c in (pictures.GREEN, pictures.RED))
    assert red.max() < band.min() and across.min() > 300
    batch, rows = open_built_in("voltage33", {}).batch(8, False), np.arange(8)
    batch.reset(rows, rows.astype(np.uint64))
    within = batch.step(rows, [0.8 * (rows[:, None] % 2)] * 6).metrics["controllable_rate"]
    assert 0 < within.mean() < 1
    np.testing.assert_array_equal(painted(batch.draw(rows), pictures.RED).any((1, 2)), within == 0)


def test_a_pettingzoo_game_is_drawn_as_it_would_draw_itself():
    batch = started(open_game("mpe2.simple_spread_v4", {}))
    reference = simple_spread_v4.parallel_env(render_mode="rgb_array")
    for seed in (5, 6):
        batch.reset(ROW, np.array([seed], np.uint64))
        batch.draw(ROW)
        reference.reset(seed=seed)
        for _ in range(3):
            batch.step(ROW, [np.array([2])] * 3)
            reference.step(dict.fromkeys(reference.agents, 2))
        expected = pictures.fitted(reference.render()[None])
        np.testing.assert_array_equal(batch.draw(ROW), expected)
    assert expected.shape == (1, 320, 320, 3)


class Painter(games.Small):
    metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012
    renders = 0

    def __init__(self, render_mode=None, fails_at=None):
        super().__init__()
        self.render_mode, self.fails_at = render_mode, fails_at

    def render(self):
        Painter.renders += 1
        assert self.render_mode == "rgb_array" and self.time != self.fails_at
        return np.full((2, 4, 3), self.time, np.uint8)


@pytest.mark.parametrize(
    ("kind", "options", "shades"),
    [(Painter, {}, [0, 1, 2]), (Painter, {"fails_at": 1}, [0, None, None]), (games.Small, {}, [None] * 3)],
)
def test_drawing_that_fails_or_is_not_offered_leaves_the_episode_alone(monkeypatch, kind, options, shades):
    monkeypatch.setattr(games, "made", kind, raising=False)
    monkeypatch.setattr(Painter, "renders", 0)
    game, move = open_game("games:made", options), [np.array([0])] * 2
    unwatched = started(game)
    unwatched.step(ROW, move)
    assert unwatched.draw(ROW) is None and Painter.renders == 0
    batch = started(game)
    for shade in shades:
        shot = batch.draw(ROW)
        assert shot is None if shade is None else shot.shape == (1, 160, 320, 3) and (shot == shade).all()
        assert batch.step(ROW, move).rewards.tolist() == [[1, 1]]
