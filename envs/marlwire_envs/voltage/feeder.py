"""A pandapower net, checked and laid out as the arrays that the game works on."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandapower
import pandas as pd

from marlwire.data import Array
from marlwire.errors import BadInput
from marlwire_envs.voltage.netfile import first_line, read_net

CASE33 = Path(pandapower.pp_dir) / "networks/power_system_test_case_jsons/case33bw.json"
ZONES = ["main"] * 6 + ["zone1"] * 12 + ["zone2"] * 4 + ["zone3"] * 3 + ["zone4"] * 8
PV_PEAK_MW = {12: 1.83609, 17: 1.83609, 21: 1.78405, 24: 2.99217, 28: 0.27846, 32: 0.27846}
LOAD_PEAK_MW = 3.5

NUMBERS = {
    "bus": ("vn_kv",),
    "ext_grid": ("vm_pu", "va_degree"),
    "line": ("length_km", "r_ohm_per_km", "x_ohm_per_km", "c_nf_per_km"),
    "trafo": ("sn_mva", "vn_hv_kv", "vn_lv_kv", "vk_percent", "vkr_percent"),
    "load": ("p_mw", "q_mvar", "scaling"),
    "sgen": ("p_mw", "scaling"),
}


class Feeder:
    """Takes `net` over, and leaves it solved with its loads and PVs at zero.

    Buses, loads and PVs (the sgens) are those in service, in index order; buses must also be supplied.
    """

    def __init__(self, net: Any, source: str) -> None:
        self.net, self.source = net, source
        self._check_tables()
        loads, pvs = _in_service(net.load), _in_service(net.sgen)
        self.loads: list[int] = loads.index.tolist()
        self.pvs: list[int] = pvs.index.tolist()
        self.load_mw: Array = (loads.p_mw * loads.scaling).to_numpy(float)
        self.load_mvar: Array = (loads.q_mvar * loads.scaling).to_numpy(float)
        self.pv_mw: Array = (pvs.p_mw * pvs.scaling).to_numpy(float)
        self.pv_mva: Array = pd.to_numeric(pvs.sn_mva, errors="coerce").to_numpy(float)
        self.lines = int(net.line.in_service.sum())

        self._solve_idle()
        self.buses = net.res_bus.vm_pu.dropna().index.sort_values()
        self.load_bus, self.pv_bus = self._places("load", loads), self._places("sgen", pvs)
        zones = net.bus.zone.loc[self.buses].replace("", None)
        for pv, bus in pvs.bus.items():
            if pd.isna(zones[bus]):
                raise self.fault("bus", bus, "zone", f"it is empty, but sgen {pv} needs a zone to observe")
        self.zone: Array = pd.factorize(zones)[0]

    def fault(self, table: str, row: int, column: str, problem: str) -> BadInput:
        return BadInput(f"{self.source}, table {table}, row {row}, column {column}: {problem}")

    def _check_tables(self) -> None:
        net = self.net
        for name, columns in NUMBERS.items():
            needed = {*columns, "in_service", *{"bus": ["zone"], "sgen": ["sn_mva"]}.get(name, [])}
            if missing := needed - set(getattr(net[name], "columns", ())):
                raise BadInput(f"{self.source}, table {name}: column {min(missing)} is missing")
            table = _in_service(net[name])
            for column in columns:
                bad = ~np.isfinite(pd.to_numeric(table[column], errors="coerce"))
                for row, value in table[column][bad].items():
                    raise self.fault(name, row, column, f"{value!r} is not a number")
            for column in table.columns.intersection(["bus", "from_bus", "to_bus", "hv_bus", "lv_bus"]):
                for row, bus in table[column][~table[column].isin(net.bus.index)].items():
                    raise self.fault(name, row, column, f"there is no bus {bus}")
        if not (net.ext_grid.in_service.any() or (net.gen.in_service & net.gen.slack).any()):
            for row in net.ext_grid.index:
                raise self.fault("ext_grid", row, "in_service", "it is false, so the network has no slack")
            raise BadInput(f"{self.source}, table ext_grid: it has no rows, so the network has no slack")
        for name, role in (("sgen", "PV"), ("load", "load")):
            if not net[name].in_service.any():
                raise BadInput(f"{self.source}, table {name}: no row is in service, so there is no {role}")

    def _solve_idle(self) -> None:
        for table in (self.net.load, self.net.sgen):
            table["p_mw"], table["q_mvar"], table["scaling"] = 0.0, 0.0, 1.0
        try:
            pandapower.runpp(self.net, numba=False)
        except Exception as error:  # pandapower raises many kinds, UserWarning among them
            raise BadInput(f"{self.source}: no power flow even without load: {first_line(error)}") from None

    def _places(self, name: str, table: Any) -> Array:
        places: Array = self.buses.get_indexer(table.bus)
        for row, bus in table.bus[places < 0].items():
            raise self.fault(name, row, "bus", f"bus {bus} has no path to a slack")
        return places


def _in_service(table: Any) -> Any:
    return table[table.in_service.astype(bool)].sort_index()


def mapdn_net() -> Any:
    """The Baran-Wu feeder with MAPDN's zones, PVs and peak load."""
    net = read_net(CASE33, convert=False)
    net.bus, net.load = net.bus.sort_index().assign(zone=ZONES), net.load.sort_index()
    net.load["scaling"] = LOAD_PEAK_MW / net.load.p_mw.sum()
    pandapower.create_sgens(net, list(PV_PEAK_MW), list(PV_PEAK_MW.values()))
    return net


@cache
def mapdn_feeder() -> Feeder:
    return Feeder(mapdn_net(), "case33bw")
