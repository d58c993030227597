"""Episodes of voltage control, in MAPDN's order: set q, solve, score, then load the next row unsolved."""

from itertools import accumulate, pairwise

import numpy as np
from scipy.special import ndtri

from marlwire.data import Array, Frame, View
from marlwire.errors import BadInput
from marlwire_envs import pictures
from marlwire_envs.game import Batch
from marlwire_envs.seeding import uniform
from marlwire_envs.voltage.grid import Grid
from marlwire_envs.voltage.options import Options
from marlwire_envs.voltage.picture import picture
from marlwire_envs.voltage.reward import DIVERGENCE_PENALTY, controlled, reward
from marlwire_envs.voltage.windows import EPISODE_STEPS, offset

ACTION_LIMIT = 0.8
RESET_ATTEMPTS = 100
# |N(0, 1)| by its quantiles, which is several times cheaper than transforming each draw.
HALF_NORMAL = ndtri(0.5 + (np.arange(4096) + 0.5) / 8192)
SEED_HIGH, SEED_LOW, START, TIME, NOISY, LOSS = range(6)


class Layout:
    """The columns of a state: the six numbers above, the waiting data row, and the last solution."""

    def __init__(self, grid: Grid) -> None:
        feeder = grid.feeder
        widths = [LOSS + 1, len(grid.profiles.source), len(feeder.pvs), *[len(feeder.buses)] * 4]
        parts = [slice(*ends) for ends in pairwise(accumulate(widths))]
        self.demand, self.q, self.bus_p, self.bus_q, self.vm, self.va = parts
        self.width = sum(widths)
        self.observed: list[Array] = []
        self.features: list[dict[str, int]] = []
        for pv, bus in enumerate(feeder.pv_bus):
            zone = np.flatnonzero(feeder.zone == feeder.zone[bus])
            p, q = self.demand.start + pv, self.q.start + pv
            bus_p, bus_q, vm, va = (part.start + zone for part in parts[2:])
            columns = [*bus_p, *bus_q, p, q, *vm, *va]
            named = {"voltage": self.vm.start + bus, "pv_p": p, "pv_q": q}
            self.observed.append(np.array(columns))
            self.features.append({name: columns.index(column) for name, column in named.items()})


class VoltageBatch(Batch):
    def __init__(self, grid: Grid, layout: Layout, options: Options, size: int, held_out: bool) -> None:
        self.grid, self.layout, self.options, self.held_out = grid, layout, options, held_out
        self.states = np.zeros((size, layout.width))

    def reset(self, rows: Array, seeds: Array) -> Frame:
        starts = self.grid.windows.held_out if self.held_out else self.grid.windows.training
        states = np.zeros((len(rows), self.layout.width))
        seeds = seeds.astype(np.uint64)
        states[:, SEED_HIGH], states[:, SEED_LOW] = np.divmod(seeds, np.uint64(2**32))
        states[:, NOISY] = not self.held_out  # MAPDN tests without noise
        count, noise_draws = (
            1 + len(self.grid.feeder.pvs),
            (EPISODE_STEPS + 1) * len(self.grid.profiles.source),
        )
        waiting = np.arange(len(rows))
        for attempt in range(RESET_ATTEMPTS):
            draws = uniform(seeds[waiting], count, noise_draws + attempt * count)
            trial = states[waiting]
            trial[:, START] = starts[(draws[:, 0] * len(starts)).astype(int)]
            self._load_row(trial)
            solved = self._solve(trial, ACTION_LIMIT * (2 * draws[:, 1:] - 1))
            states[waiting] = trial
            waiting = waiting[~solved]
            if len(waiting) == 0:
                return self._enter(rows, states)
        raise BadInput(
            f"{self.grid.feeder.source}: no solvable start in {RESET_ATTEMPTS} draws; check the units"
        )

    def step(self, rows: Array, actions: list[Array]) -> Frame:
        at, states = self.layout, self.states[rows]
        solved = self._solve(states, np.hstack(actions))
        summer = self.grid.windows.summer[_data_step(states)]
        states[:, TIME] += 1
        self._load_row(states)

        frame = self._enter(rows, states)
        vm, loss_mw = states[:, at.vm], states[:, LOSS]
        earned = reward(self.options, vm, states[:, at.q], loss_mw, self.grid.feeder.lines)
        frame.rewards[:] = (earned - DIVERGENCE_PENALTY * ~solved)[:, None]
        frame.terminated[~solved], frame.active[~solved] = True, False
        for name, value in (("controllable_rate", controlled(vm) & solved), ("line_loss_kw", 1000 * loss_mw)):
            frame.metrics[name] = value.astype(np.float32)
            frame.metrics[f"summer_{name}"] = np.where(summer, frame.metrics[name], np.float32("nan"))
        return frame

    def save(self, rows: Array) -> Array:
        states: Array = self.states[rows]
        return states

    def restore(self, rows: Array, states: Array) -> Frame:
        if states.shape[1] != self.layout.width:
            raise BadInput(f"a state of this game has {self.layout.width} numbers, not {states.shape[1]}")
        ends = [2**32, 2**32, self.grid.profiles.steps - EPISODE_STEPS + 1, EPISODE_STEPS, 2]
        counters = states[:, :LOSS]
        if not (np.isfinite(states).all() and ((counters >= 0) & (counters < ends)).all()):
            raise BadInput("that is not the state of an unfinished episode on these profiles")
        return self._enter(rows, states)

    def draw(self, rows: Array) -> Array:
        voltages = self.states[rows, self.layout.vm]
        return pictures.stacked(picture(vm_pu, self.grid.feeder.pv_bus) for vm_pu in voltages)

    def _load_row(self, states: Array) -> None:
        profiles = self.grid.profiles
        demand = profiles.at(_data_step(states))
        if states[:, NOISY].any():
            seeds = states[:, SEED_HIGH].astype(np.uint64) << np.uint64(32) | states[:, SEED_LOW].astype(
                np.uint64
            )
            draws = uniform(seeds, demand.shape[1], states[:, TIME] * demand.shape[1])
            noise = HALF_NORMAL[(draws * len(HALF_NORMAL)).astype(np.intp)]
            demand += noise * (states[:, NOISY, None] * (profiles.spread / 100))
        states[:, self.layout.demand] = demand

    def _solve(self, states: Array, actions: Array) -> Array:
        """Write the new solution into `states` and say which rows have one. The others keep their last."""
        at, grid = self.layout, self.grid
        demand = states[:, at.demand]
        q = grid.reactive(demand, actions)
        voltage, loss_mw, solved = grid.solve(demand, q)
        rows = slice(None) if solved.all() else solved
        for part, value in (
            (LOSS, loss_mw),
            (at.q, q),
            (at.bus_p, demand[:, grid.load_p] @ grid.load_at - demand[:, grid.pv] @ grid.pv_at),
            (at.bus_q, demand[:, grid.load_q] @ grid.load_at),
            (at.vm, np.abs(voltage)),
            (at.va, np.angle(voltage)),
        ):
            states[rows, part] = value[rows]
        return solved

    def _enter(self, rows: Array, states: Array) -> Frame:
        at, grid = self.layout, self.grid
        self.states[rows] = states
        seen = states.astype(np.float32)
        # MAPDN adds the waiting row's PV output back to the last solution's net consumption.
        seen[:, at.bus_p] = states[:, at.bus_p] + states[:, at.demand][:, grid.pv] @ grid.pv_at
        shape = (len(rows), len(at.observed))
        return Frame(
            views=[View([seen.take(columns, axis=1)]) for columns in at.observed],
            active=np.repeat(states[:, TIME, None] < EPISODE_STEPS, shape[1], axis=1),
            rewards=np.zeros(shape, np.float32),
            terminated=np.zeros(shape, bool),
        )


def _data_step(states: Array) -> Array:
    steps: Array = (states[:, START] + offset(states[:, TIME])).astype(np.int64)
    return steps
