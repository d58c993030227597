import numpy as np

from marlwire import Experience
from marlwire.data import View
from marlwire_services.runner.experience import side_by_side
from marlwire_services.runner.replay import ReplayBuffer


def counting(first, steps):
    """One episode of one seat, whose every number is the time."""
    time = np.arange(first, first + steps + 1)[:, None]
    active = np.ones((steps + 1, 1, 1), bool)
    return Experience([View([time[..., None]])], [time[:-1]], active, time[:-1] * 1.0, time[:-1] < 0)


def test_the_buffer_keeps_the_newest_transitions_in_which_the_seat_acted():
    buffer, ended = ReplayBuffer(4, seat=0), counting(10, 5)
    ended.active[2:] = False
    for experience in (counting(0, 3), ended):
        buffer.add(experience, experience.rewards[..., None])
    batch = buffer.sample(200, np.random.default_rng(0))
    now, then = batch.views[0].leaves[0][..., 0]
    assert set(now) == set(buffer.sample_states(200, np.random.default_rng(0)).flat) == {1, 2, 10, 11}
    assert (then == now + 1).all() and (batch.actions[0] == now).all() and (batch.rewards == now).all()
    assert (batch.active[1, :, 0] == (now != 11)).all()


def test_a_shorter_part_is_truncated_with_its_last_observation():
    joined = side_by_side([counting(0, 3), counting(10, 1)])
    assert joined.views[0].leaves[0][:2, :, 0].tolist() == [[0, 10], [1, 11]]
    assert joined.active[..., 0].T.tolist() == [[True] * 4, [True, False, False, False]]
    assert not joined.terminated.any()
