import copy

import numpy as np
import pandapower as pp
import pandas as pd
import pytest

from marlwire_envs.voltage import Options, Voltage
from marlwire_envs.voltage.feeder import Feeder


@pytest.fixture(scope="session")
def game():
    return Voltage(Options())


@pytest.fixture(scope="session")
def village_template():
    """A 20/0.4 kV transformer, then two cables; the indices have holes."""
    net = pp.create_empty_network()
    pp.create_bus(net, 20.0, index=3)
    pp.create_buses(net, 3, 0.4, index=[10, 11, 14], zone=["station", "street", "street"])
    pp.create_ext_grid(net, 3, vm_pu=1.02)
    pp.create_transformer(net, 3, 10, "0.4 MVA 20/0.4 kV", tap_pos=1)
    pp.create_lines(net, [10, 11], [11, 14], 0.2, "NAYY 4x150 SE")
    pp.create_loads(net, [11, 14], [0.02, 0.04], [0.01, 0.01], index=[0, 2])
    pp.create_sgen(net, 14, 0.05, index=5)
    return net


@pytest.fixture
def village(village_template):
    return copy.deepcopy(village_template)


@pytest.fixture(scope="session")
def village_feeder(village_template):
    return Feeder(copy.deepcopy(village_template), "village")


@pytest.fixture
def readings():
    """Three days of hourly profiles for the village."""
    hours = np.arange(72)
    return pd.DataFrame(
        {
            "time": pd.date_range("2024-06-01", periods=72, freq="h"),
            "pv_5_kw": 2.5 * (hours % 24),
            "load_0_kw": 10.5 + hours / 8,
            "load_2_mw": 0.03,
            "load_2_kvar": 4.25,
        }
    )
