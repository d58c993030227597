"""A feeder together with its profiles: all that the episodes of one game share."""

import numpy as np

from marlwire.data import Array
from marlwire.errors import BadInput
from marlwire_envs.voltage.feeder import Feeder
from marlwire_envs.voltage.flow import Flow, ZBus, solver
from marlwire_envs.voltage.profiles import Profiles
from marlwire_envs.voltage.reward import controlled
from marlwire_envs.voltage.windows import EPISODE_STEPS, Windows, offset

OVERSIZE = 1.2  # an inverter's rating over its PV's peak, where the net gives none
BATCHED_SAMPLES, RUNPP_SAMPLES = 4096, 48


class Grid:
    """`demand` below is [rows, columns], as `Profiles.at` gives it; `pv`, `load_p` and `load_q` index it."""

    def __init__(self, feeder: Feeder, profiles: Profiles, summer_only: bool) -> None:
        self.feeder, self.profiles = feeder, profiles
        self.windows, self.solver = Windows(profiles, summer_only), solver(feeder)
        pvs, loads = len(feeder.pvs), len(feeder.loads)
        self.pv, self.load_p, self.load_q = slice(pvs), slice(pvs, pvs + loads), slice(pvs + loads, None)
        self.pv_at, self.load_at = (np.eye(len(feeder.buses))[at] for at in (feeder.pv_bus, feeder.load_bus))
        peaks = profiles.peak[self.pv]
        self.rating_mva = np.where(np.isnan(feeder.pv_mva), OVERSIZE * peaks, feeder.pv_mva)
        for pv, peak, rating in zip(feeder.pvs, peaks, self.rating_mva, strict=True):
            if rating <= 0:
                problem = f"it has no positive rating, and peaks at {peak:g} MW in {profiles.name}"
                raise feeder.fault("sgen", pv, "sn_mva", problem)
            if peak > 1.001 * rating:
                problem = f"{rating:g} MVA is below its {peak:g} MW in {profiles.name}; check the units"
                raise feeder.fault("sgen", pv, "sn_mva", problem)

    def reactive(self, demand: Array, actions: Array) -> Array:
        """Mvar [rows, PVs]: each action is a share of what the inverter has left beside its active power."""
        q: Array = actions * np.sqrt(np.maximum(self.rating_mva**2 - demand[:, self.pv] ** 2, 0))
        return q

    def solve(self, demand: Array, q_mvar: Array) -> Flow:
        load = demand[:, self.load_p] + 1j * demand[:, self.load_q]
        return self.solver.solve(load, demand[:, self.pv] + 1j * q_mvar)

    def reference(self) -> dict[str, float]:
        """The profiles' peaks, and the result of q = 0 on a sample of the held-out steps."""
        peak_load, peak_pv = self.profiles.peak_of_sum(self.load_p), self.profiles.peak_of_sum(self.pv)
        steps = (self.windows.held_out[:, None] + offset(np.arange(EPISODE_STEPS))).ravel()
        count = BATCHED_SAMPLES if isinstance(self.solver, ZBus) else RUNPP_SAMPLES
        if len(steps) > count:
            # Golden-ratio strides spread evenly, and never fall in step with the time of day.
            steps = steps[(np.arange(count) * (np.sqrt(5) - 1) / 2 % 1 * len(steps)).astype(int)]
        flow = self.solve(self.profiles.at(steps), np.zeros((len(steps), len(self.feeder.pvs))))
        if flow.solved.mean() < 0.5:
            raise BadInput(
                f"{self.feeder.source} cannot carry {self.profiles.name} (peak load {peak_load:g} MW, "
                f"peak PV {peak_pv:g} MW): most power flows diverge; check the units"
            )
        vm = np.abs(flow.voltage)
        figures = {"peak_load_mw": peak_load, "peak_pv_mw": peak_pv}
        for part, rows in (("", np.ones(len(steps), bool)), ("summer_", self.windows.summer[steps])):
            if (solved := rows & flow.solved).any():
                figures[f"no_control_{part}controllable_rate"] = (controlled(vm) & solved)[rows].mean()
                figures[f"no_control_{part}line_loss_kw"] = 1000 * flow.loss_mw[solved].mean()
        figures["no_control_min_voltage_pu"] = vm[flow.solved].min()
        figures["no_control_max_voltage_pu"] = vm[flow.solved].max()
        return {name: float(value) for name, value in figures.items()}
