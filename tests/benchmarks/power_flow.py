"""Time the batched power flow against `runpp`, and a whole step. Run with OMP_NUM_THREADS=1."""

import time
import timeit

import numpy as np

from marlwire_envs.voltage import Options, Voltage
from marlwire_envs.voltage.flow import Runpp

BATCH, RUNPP_ROWS = 256, 16


def seconds(call, repeat):
    return float(np.median(timeit.repeat(call, timer=time.process_time, number=1, repeat=repeat)))


def main():
    began = time.process_time()
    game = Voltage(Options())
    print(f"construction     {time.process_time() - began:8.2f} s")

    grid, rng = game.grid, np.random.default_rng(0)
    actions = rng.uniform(-0.8, 0.8, (BATCH, 6))
    demand = grid.profiles.at(rng.choice(grid.windows.training, BATCH))
    load = demand[:, grid.load_p] + 1j * demand[:, grid.load_q]
    pv = demand[:, grid.pv] + 1j * grid.reactive(demand, actions)
    runpp, few = Runpp(grid.feeder), slice(RUNPP_ROWS)
    ours, theirs = grid.solver.solve(load, pv), runpp.solve(load[few], pv[few])
    batched = seconds(lambda: grid.solver.solve(load, pv), 50) / BATCH
    single = seconds(lambda: runpp.solve(load[few], pv[few]), 3) / RUNPP_ROWS
    print(f"runpp            {single * 1e6:8.0f} us a flow")
    print(f"batch of {BATCH}     {batched * 1e6:8.1f} us a flow, {single / batched:.0f} times faster")
    print(f"largest gap      {np.abs(ours.voltage[few] - theirs.voltage)[theirs.solved].max():8.1e} p.u.")

    batch, rows = game.batch(BATCH, held_out=False), np.arange(BATCH)
    batch.reset(rows, rows.astype(np.uint64))
    gentle = list((actions.T[..., None] / 2).astype(np.float32))
    print(f"step of {BATCH}      {seconds(lambda: batch.step(rows, gentle), 100) * 1e3:8.2f} ms")


if __name__ == "__main__":
    main()
