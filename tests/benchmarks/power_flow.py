"""The batched power flow of `voltage33` against pandapower's `runpp`, by CPU seconds."""

import time
from functools import partial

import harness
import numpy as np

from marlwire_envs.voltage import Options, Voltage
from marlwire_envs.voltage.flow import Runpp

BATCHES, RUNPP_ROWS = (1, 256, 4096), 8


def measure():
    grid, rng, most = Voltage(Options()).grid, np.random.default_rng(0), max(BATCHES)
    demand = grid.profiles.at(rng.choice(grid.windows.training, most))
    load = demand[:, grid.load_p] + 1j * demand[:, grid.load_q]
    pv = demand[:, grid.pv] + 1j * grid.reactive(demand, rng.uniform(-0.8, 0.8, (most, 6)))
    runpp = Runpp(grid.feeder)
    truth = runpp.solve(load[:RUNPP_ROWS], pv[:RUNPP_ROWS])
    cases = [("runpp", runpp, RUNPP_ROWS, 3), *(("batched", grid.solver, rows, 20) for rows in BATCHES)]
    for name, solver, rows, repeat in cases:
        solve, shared = partial(solver.solve, load[:rows], pv[:rows]), slice(min(rows, RUNPP_ROWS))
        gaps = np.abs(solve().voltage[shared] - truth.voltage[shared])[truth.solved[shared]]
        yield {
            "solver": name,
            "flows": rows,
            "microseconds_a_flow": 1e6 * harness.median_seconds(solve, repeat, time.process_time) / rows,
            "largest_gap_pu": gaps.max() if solver is not runpp and gaps.size else None,
        }


if __name__ == "__main__":
    harness.publish("power_flow", measure)
