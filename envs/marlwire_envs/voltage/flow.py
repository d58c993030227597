"""AC power flow for a batch of operating points."""

import copy
import threading
from typing import NamedTuple, Protocol

import numpy as np
import pandapower
from pandapower.pypower.idx_brch import F_BUS, T_BUS
from scipy.sparse import identity

from marlwire.data import Array
from marlwire_envs.voltage.feeder import Feeder

TOLERANCE_PU = 1e-8
MAX_ITERATIONS = 100
# Elements and runpp options that make injections or admittances depend on the solution.
REGULATING = ("svc", "tcsc", "ssc", "vsc", "vsc_stacked", "vsc_bipolar")
NONLINEAR = ("voltage_depend_loads", "distributed_slack", "tdpf", "enforce_p_lims", "enforce_q_lims")


class Flow(NamedTuple):
    """Where a row is not `solved`, its other values mean nothing."""

    voltage: Array
    """complex [rows, buses], p.u."""
    loss_mw: Array
    """[rows], in lines alone."""
    solved: Array


class Solver(Protocol):
    def solve(self, load: Array, pv: Array) -> Flow:
        """Powers are P + jQ in MVA: `load` [rows, loads] is drawn and `pv` [rows, PVs] is fed in."""


def solver(feeder: Feeder) -> Solver:
    """The batched solver if it covers this net, and otherwise `runpp`."""
    net = feeder.net
    case = net._ppc["internal"]
    covered = (
        "V" in case
        and len(case["pv"]) == 0
        and not any(net[name].in_service.any() for name in REGULATING if name in net)
        and not any(net._options.get(name) for name in NONLINEAR)
    )
    return ZBus(feeder) if covered else Runpp(feeder)


class ZBus:
    """Iterates V = V0 + Z conj(S / V), where Z inverts pandapower's admittance matrix without the slacks."""

    def __init__(self, feeder: Feeder) -> None:
        net = feeder.net
        case, lookups = net._ppc["internal"], net._pd2ppc_lookups
        # Nodes are pandapower's own: closed switches fuse buses, and open ones add nodes.
        self.node = lookups["bus"][feeder.buses]
        self.free, slack = case["pq"], case["ref"]
        self.idle = case["V"].copy()
        admittance = case["Ybus"].toarray()[self.free]
        impedance = np.linalg.inv(admittance[:, self.free])
        self.unloaded = -impedance @ admittance[:, slack] @ self.idle[slack]
        self.impedance = np.ascontiguousarray(impedance.T) / case["baseMVA"]
        self.fixed = case["Sbus"][self.free] * case["baseMVA"]
        self.load_at = (self.node[feeder.load_bus, None] == self.free).astype(complex)
        self.pv_at = (self.node[feeder.pv_bus, None] == self.free).astype(complex)

        first, last = lookups["branch"].get("line", (0, 0))
        live = np.flatnonzero(case["branch_is"])
        lines = np.flatnonzero((first <= live) & (live < last))
        nodes = identity(len(self.idle), format="csr")
        start, end = (nodes[case["branch"][lines, side].real.astype(int)] for side in (F_BUS, T_BUS))
        # The lines' own admittance matrix: all the active power that it takes in is loss.
        self.lines = (start.T @ case["Yf"][lines] + end.T @ case["Yt"][lines]).T.toarray() * case["baseMVA"]

    def solve(self, load: Array, pv: Array) -> Flow:
        power = self.fixed + pv @ self.pv_at - load @ self.load_at
        found = np.tile(self.unloaded, (len(power), 1))
        solved = np.zeros(len(power), bool)
        rows, guess = np.arange(len(power)), found
        with np.errstate(all="ignore"):
            for _ in range(MAX_ITERATIONS):
                better = (power / guess).conj() @ self.impedance
                better += self.unloaded
                change = (better - guess).view(np.float64)
                moved = np.vecdot(change, change)
                guess = better
                # A row leaves as it settles or runs away, so its result does not depend on the others.
                settled = moved < TOLERANCE_PU**2
                going = ~settled & (moved < len(self.free))
                if not going.all():
                    done = rows[settled]
                    found[done], solved[done] = guess[settled], True
                    rows, guess, power = rows[going], guess[going], power[going]
                if len(rows) == 0:
                    break
        voltage = np.tile(self.idle, (len(found), 1))
        voltage[:, self.free] = found
        return Flow(voltage.take(self.node, axis=1), np.vecdot(voltage, voltage @ self.lines).real, solved)


class Runpp:
    """pandapower's own solver, row by row."""

    def __init__(self, feeder: Feeder) -> None:
        self.feeder, self.net = feeder, copy.deepcopy(feeder.net)
        self.lock = threading.Lock()  # every batch of a game shares the net

    def solve(self, load: Array, pv: Array) -> Flow:
        feeder, net, rows = self.feeder, self.net, len(load)
        flow = Flow(np.ones((rows, len(feeder.buses)), complex), np.zeros(rows), np.zeros(rows, bool))
        for row in range(rows):
            with self.lock:
                for table, index, power in ((net.load, feeder.loads, load), (net.sgen, feeder.pvs, pv)):
                    table.loc[index, "p_mw"], table.loc[index, "q_mvar"] = power[row].real, power[row].imag
                try:
                    pandapower.runpp(net, numba=False)
                except pandapower.LoadflowNotConverged:
                    continue
                buses = net.res_bus.loc[feeder.buses]
                flow.voltage[row] = buses.vm_pu * np.exp(1j * np.radians(buses.va_degree))
                flow.loss_mw[row], flow.solved[row] = net.res_line.pl_mw.sum(), True
        return flow
