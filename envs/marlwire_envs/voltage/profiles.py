"""PV output and load over time, at the game's 3-minute steps."""

from pathlib import Path

import numpy as np

from marlwire.data import Array
from marlwire_envs.voltage.feeder import Feeder

STEP_S = 180
SIMBENCH = Path(__file__).parent / "data/simbench.npz"


class Profiles:
    """The columns are the PVs' MW, then the loads' MW, then the loads' Mvar.

    Column i is `series[:, source[i]] * scale[i]`, so elements that share a shape share its memory.
    """

    def __init__(
        self, name: str, start: np.datetime64, interval_s: int, series: Array, source: Array, scale: Array
    ) -> None:
        self.name, self.start, self.interval_s = name, start, interval_s
        self.series, self.source, self.scale = np.ascontiguousarray(series, np.float32), source, scale
        self.steps = len(series) * interval_s // STEP_S
        self.peak: Array = self.series.max(0)[source] * scale
        self.spread: Array = self.series.std(0, dtype=np.float64)[source] * np.abs(scale)
        self.days = (start + np.arange(len(series)) * np.timedelta64(interval_s, "s")).astype("datetime64[D]")
        # Interpolation stops at midnight, so that held-out days and training days share no sample.
        self.following = np.arange(len(series)) + np.append(self.days[1:] == self.days[:-1], False)

    def at(self, steps: Array) -> Array:
        """float64 [rows, columns], interpolated linearly."""
        sample, past_s = np.divmod(steps * STEP_S, self.interval_s)
        before, after = self.series[sample], self.series[self.following[sample]]
        blend = before + (after - before) * (past_s / self.interval_s)[:, None]
        values: Array = blend.take(self.source, axis=1) * self.scale
        return values

    def peak_of_sum(self, columns: slice) -> float:
        weights = np.bincount(self.source[columns], self.scale[columns], self.series.shape[1])
        return float((self.series @ weights.astype(np.float32)).max())

    def calendar(self) -> tuple[Array, Array]:
        """For every step: the day its data come from, and whether it is in April-September, 07-19 h."""
        seconds = np.arange(self.steps) * STEP_S
        sample = seconds // self.interval_s
        month = self.days.astype("datetime64[M]").astype(int)[sample] % 12 + 1
        hour = (self.start.astype("datetime64[s]").astype(int) + seconds) // 3600 % 24
        return self.days[sample], (month >= 4) & (month <= 9) & (hour >= 7) & (hour < 19)


def simbench(feeder: Feeder) -> Profiles:
    """The shipped year. Each PV peaks at its `p_mw`, and the loads together at the sum of theirs."""
    with np.load(SIMBENCH) as file:
        pv, load, start, interval_s = (file[key] for key in ("pv", "load", "start", "interval_s"))
    series = np.vstack([pv, load]).T.astype(np.float32)
    pv_source = np.unique(feeder.zone[feeder.pv_bus], return_inverse=True)[1] % len(pv)
    load_source = len(pv) + np.arange(len(feeder.loads)) % len(load)
    peak = (series @ np.bincount(load_source, feeder.load_mw, series.shape[1])).max()
    stretch = feeder.load_mw.sum() / peak if peak > 0 else 1.0
    source = np.concatenate([pv_source, load_source, load_source])
    scale = np.concatenate([feeder.pv_mw, stretch * feeder.load_mw, stretch * feeder.load_mvar])
    return Profiles("the SimBench profiles", start[()], int(interval_s), series, source, scale)
