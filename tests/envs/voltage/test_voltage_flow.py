import copy

import numpy as np
import pandapower as pp
import pandapower.networks
import pytest

from marlwire_envs.voltage.feeder import Feeder
from marlwire_envs.voltage.flow import Runpp, ZBus, solver


@pytest.fixture(scope="module")
def case33():
    net = pandapower.networks.case33bw()
    net.bus["zone"] = "all"
    pp.create_sgens(net, [12, 17, 21, 24, 28, 32], 1.0)
    return net


def check_against_runpp(net, kind, feeder=None):
    feeder = feeder or Feeder(copy.deepcopy(net), "test")
    rng = np.random.default_rng(0)
    load = (feeder.load_mw + 1j * feeder.load_mvar) * rng.uniform(0, 1, (3, len(feeder.loads)))
    shape = (3, len(feeder.pvs))
    pv = feeder.pv_mw * (rng.uniform(0, 1, shape) + 1j * rng.uniform(-0.5, 0.5, shape))
    solving = solver(feeder)
    flow = solving.solve(load, pv)
    assert type(solving) is kind
    assert flow.solved.all()
    for row in range(3):
        net.load["p_mw"], net.load["q_mvar"] = load[row].real, load[row].imag
        net.sgen["p_mw"], net.sgen["q_mvar"] = pv[row].real, pv[row].imag
        pp.runpp(net, numba=False)
        buses = net.res_bus.dropna().sort_index()
        expected = buses.vm_pu * np.exp(1j * np.radians(buses.va_degree))
        assert np.abs(flow.voltage[row] - expected).max() < 1e-6
        assert flow.loss_mw[row] == pytest.approx(net.res_line.pl_mw.sum(), abs=1e-7)


def test_the_default_feeder_is_pandapowers_case33bw(case33, game):
    check_against_runpp(copy.deepcopy(case33), ZBus, game.grid.feeder)


def test_a_mesh(case33):
    net = copy.deepcopy(case33)
    net.line["in_service"] = True
    check_against_runpp(net, ZBus)


def test_a_transformer(village):
    check_against_runpp(village, ZBus)


def test_switches_shunts_storage_dead_buses_and_a_second_slack(village):
    pp.create_buses(village, 3, 0.4, index=[1, 20, 21], zone="street")  # bus 1 stays unconnected
    pp.create_switch(village, 14, 20, "b")
    pp.create_line(village, 10, 11, 0.3, "NAYY 4x50 SE", in_service=False)
    pp.create_switch(village, 20, pp.create_line(village, 10, 20, 0.3, "NAYY 4x50 SE"), "l", closed=False)
    pp.create_line(village, 20, 21, 0.5, "NAYY 4x50 SE")
    pp.create_ext_grid(village, 21, va_degree=-150)
    pp.create_shunt(village, 11, q_mvar=-0.02, p_mw=0.001)
    pp.create_storage(village, 20, p_mw=0.01, max_e_mwh=1)
    pp.create_load(village, 21, 0.01)
    check_against_runpp(village, ZBus)


def test_a_generator_that_holds_its_voltage_goes_to_runpp(village):
    pp.create_gen(village, 11, 0.01, vm_pu=1.0)
    check_against_runpp(village, Runpp)


def test_voltage_dependent_loads_go_to_runpp(village):
    village.load["const_z_p_percent"] = 60.0
    check_against_runpp(village, Runpp)


def test_the_textbook_solution(case33, game):
    nominal = (case33.load.p_mw + 1j * case33.load.q_mvar).to_numpy()
    flow = game.grid.solver.solve(nominal[None], np.zeros((1, 6)))
    assert np.abs(flow.voltage[0, 17]) == pytest.approx(0.91309, abs=1e-5)
    assert flow.loss_mw[0] == pytest.approx(0.20268, abs=1e-5)


@pytest.mark.parametrize("kind", [ZBus, Runpp])
def test_only_rows_past_the_point_of_collapse_are_unsolved(case33, game, kind):
    nominal = (case33.load.p_mw + 1j * case33.load.q_mvar).to_numpy()
    # The feeder collapses at 3.62 times its nominal load.
    flow = kind(game.grid.feeder).solve(np.outer([3.5, 3.7, 1000, 1], nominal), np.zeros((4, 6)))
    assert flow.solved.tolist() == [True, False, False, True]
