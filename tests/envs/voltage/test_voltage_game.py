import numpy as np
import pandapower as pp
import pytest

from marlwire.errors import BadInput
from marlwire_envs.voltage import Options, Voltage
from marlwire_envs.voltage.feeder import mapdn_net
from marlwire_envs.voltage.reward import controlled, reward


def start(game, seeds, held_out=False):
    batch, rows = game.batch(len(seeds), held_out), np.arange(len(seeds))
    return batch, rows, batch.reset(rows, np.array(seeds, np.uint64))


def acting(value, rows):
    return list(np.broadcast_to(np.float32(value), (len(rows), 6)).T[..., None])


def seen(frame):
    return np.hstack([view.leaves[0] for view in frame.views])


def test_seats_and_ratings_are_mapdns(game):
    assert game.spec.names == [f"pv_{i}" for i in range(6)]
    assert [seat.observation_space.shape[0] for seat in game.spec.seats] == [50, 50, 18, 14, 34, 34]
    assert game.spec.seats[0].features == {"pv_p": 24, "pv_q": 25, "voltage": 32}
    assert game.spec.seats[3].features == {"pv_p": 6, "pv_q": 7, "voltage": 10}
    ratings = [2.20331, 2.20331, 2.14086, 3.59061, 0.33415, 0.33415]
    assert game.grid.rating_mva == pytest.approx(ratings, abs=1e-5)
    assert game.spec.reference["peak_load_mw"] == pytest.approx(3.5)


def test_steps_follow_mapdns_order_with_runpp_as_the_judge():
    game, net = Voltage(Options(windows="summer-daytime")), mapdn_net()
    batch, rows, _ = start(game, [4], held_out=True)
    data = game.grid.profiles.at(int(batch.save(rows)[0, 2]) + np.arange(3))
    assert data[0, 0] != data[1, 0]
    action = np.float32([0.3, -0.5, 0.1, -0.2, 0.8, -0.8])
    for used, waiting in ((data[0], data[0]), (data[0], data[1]), (data[1], data[2])):
        frame = batch.step(rows, acting(action, rows))
        q = action * np.sqrt((1.2 * game.grid.feeder.pv_mw) ** 2 - used[:6] ** 2)
        net.sgen["p_mw"], net.sgen["q_mvar"] = used[:6], q
        net.load["p_mw"], net.load["q_mvar"], net.load["scaling"] = used[6:38], used[38:], 1.0
        pp.runpp(net, numba=False)
        buses = net.res_bus.copy()
        buses.loc[net.sgen.bus, "p_mw"] += waiting[:6]
        buses.loc[net.sgen.bus, "q_mvar"] += q
        for pv, view in enumerate(frame.views):
            zone = buses[net.bus.zone == net.bus.zone[net.sgen.bus[pv]]]
            expected = [
                *zone.p_mw,
                *zone.q_mvar,
                waiting[pv],
                q[pv],
                *zone.vm_pu,
                *np.radians(zone.va_degree),
            ]
            assert view.leaves[0][0] == pytest.approx(expected, abs=1e-6)
        earned = -(buses.vm_pu - 1).abs().mean() - 0.1 * np.abs(q).mean()
        assert frame.rewards[0] == pytest.approx([earned] * 6, abs=1e-6)
        assert frame.metrics["summer_line_loss_kw"][0] == pytest.approx(
            1000 * net.res_line.pl_mw.sum(), abs=1e-3
        )


@pytest.mark.parametrize(
    ("settings", "cost"),
    [
        ({}, 0.04 + 0.03),
        ({"barrier": "l2"}, 0.0064 + 0.03),
        ({"barrier": "bowl"}, (0.065 + 0.04 - 0.0398942) / 2 + 0.03),
        ({"barrier": "courant_beltrami"}, 0.00045 + 0.03),
        ({"line_weight": 2}, 0.04 + 0.05),
        ({"excursion_weight": 3}, 0.07 + 3 * 0.035),
        ({"excursion_weight": 3, "excursion_margin": 0.09}, 0.07),
        ({"loss_weight": 2, "q_weight": 0}, 0.04 + 0.2),
    ],
)
def test_rewards_worked_by_hand(settings, cost):
    earned = reward(Options(**settings), np.array([[1, 0.92]]), np.array([[0.2, -0.4]]), np.array([0.1]), 4)
    assert earned[0] == pytest.approx(-cost, abs=1e-7)


def test_one_bus_out_of_the_band_loses_control():
    assert controlled(np.array([[0.95, 1.05], [1, 1.051], [0.949, 1]])).tolist() == [True, False, False]


def test_idle_episodes_last_239_steps_and_give_the_reference(game):
    batch, rows, frame = start(game, range(256), held_out=True)
    starts, rows = np.unique(batch.save(rows)[:, 2], return_index=True)
    metrics, rows = [], np.sort(rows)
    while frame.active.any():
        frame = batch.step(rows, acting(0, rows))
        metrics.append(frame.metrics)
    assert len(metrics) == 239
    assert not frame.terminated.any()
    assert set(starts) <= set(game.grid.windows.held_out)
    for name in ("controllable_rate", "line_loss_kw", "summer_controllable_rate", "summer_line_loss_kw"):
        mean = np.nanmean([step[name] for step in metrics])
        assert mean == pytest.approx(game.spec.reference[f"no_control_{name}"], rel=0.08)
    assert np.isnan([step["summer_line_loss_kw"] for step in metrics]).mean() == pytest.approx(0.75, abs=0.05)


def test_divergence_ends_the_episode_on_the_last_grid(game):
    batch, rows, _ = start(game, [1, 2])
    before = batch.step(rows, acting(0.1, rows))
    after = batch.step(rows, acting([[0.1], [-50]], rows))
    assert after.terminated.tolist() == [[False] * 6, [True] * 6]
    assert (after.active == ~after.terminated).all()
    assert after.rewards[1] == pytest.approx(before.rewards[1] - 200)
    assert after.metrics["controllable_rate"][1] == 0
    assert (after.views[0].leaves[0][1, 25:] == before.views[0].leaves[0][1, 25:]).all()


def test_noise_is_half_normal_at_a_hundredth_of_each_columns_spread(game):
    batch, rows, _ = start(game, range(400))
    states, profiles = batch.save(rows), game.grid.profiles
    noise = states[:, game.layout.demand] - profiles.at(states[:, 2].astype(int))
    noise /= profiles.at(np.arange(0, profiles.steps, 5)).std(0) / 100
    assert noise.min() >= 0
    assert (noise.mean(), (noise**2).mean()) == pytest.approx((np.sqrt(2 / np.pi), 1), rel=0.03)


def test_an_episode_depends_on_neither_its_row_nor_its_batch(game):
    seed = 2**64 - 12345
    (alone, one, _), (crowd, rows, _) = start(game, [seed]), start(game, [5, 6, seed, 7])
    for action in (0.2, -0.3, 0.5):
        single, many = alone.step(one, acting(action, one)), crowd.step(rows[1:], acting(action, rows[1:]))
        assert seen(single)[0] == pytest.approx(seen(many)[1], abs=1e-7)
        assert seen(single)[0] != pytest.approx(seen(many)[0], abs=1e-3)


def test_a_saved_state_continues_in_any_batch(game):
    batch, rows, _ = start(game, [2**63 + 1, 9])
    last = batch.step(rows, acting(0.2, rows))
    other, places = game.batch(5, held_out=True), np.array([1, 4])
    assert (seen(other.restore(places, batch.save(rows))) == seen(last)).all()
    for action in (-0.1, 0.4):
        assert (
            seen(other.step(places, acting(action, rows))) == seen(batch.step(rows, acting(action, rows)))
        ).all()
    for wrong in (batch.save(rows)[:, 1:], batch.save(rows) + 1e6, batch.save(rows) * np.nan):
        with pytest.raises(BadInput, match="state"):
            other.restore(places, wrong)


@pytest.mark.parametrize(("windows", "months"), [("any", range(1, 13)), ("summer-daytime", range(4, 10))])
def test_training_never_touches_the_held_out_days(windows, months):
    starts = Voltage(Options(windows=windows)).grid.windows
    training, held_out = (np.concatenate([s, s + 238]) for s in (starts.training, starts.held_out))
    assert not set(training // 480) & set(held_out // 480)
    for steps in (training, held_out):
        times = np.datetime64("2016-01-01T00:00") + 3 * steps
        assert set(times.astype("datetime64[M]").astype(int) % 12 + 1) == set(months)
        hours = steps % 480 // 20
        assert (hours.min(), hours.max()) == ((0, 23) if windows == "any" else (7, 18))
