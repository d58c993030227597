"""A group's runs as one curve with its interval."""

from functools import cache, reduce

import numpy as np
import pandas as pd

from marlwire_services.report.exhibits import Series
from marlwire_services.report.groups import Group
from marlwire_services.report.runs import Run
from marlwire_services.sweep.statistics import half_interval

NOTE = (
    "A line is the mean over seeds at each evaluation, and a band its 95% interval. "
    "A dotted line is a single run, where it is not part of the mean."
)


@cache
def _interval_per_deviation(seeds: int) -> float:
    return half_interval(range(seeds)) / float(np.std(range(seeds)) or 1)


def of_group(group: Group, colour: int, tables: dict[Run, pd.DataFrame], x: str, y: str) -> list[Series]:
    """`tables` are indexed by round. The mean covers the rounds that all counted runs have."""
    points = {
        run: tables[run].assign(round=tables[run].index)[[x, y]].dropna()
        for run in group.runs
        if run in tables and y in tables[run]
    }
    points = {run: table for run, table in points.items() if len(table)}
    counted, series = [run for run in group.counted if run in points], []
    shared = reduce(pd.Index.intersection, (points[run].index for run in counted)) if counted else []
    if len(shared):
        values = np.stack([points[run].loc[shared] for run in counted])
        interval = values[..., 1].std(axis=0) * _interval_per_deviation(len(counted))
        mean = values.mean(axis=0)
        series.append(Series(group.label, colour, mean[:, 0], mean[:, 1], y_interval=interval))
    for run, table in points.items():
        own = table.loc[shared[-1] :] if run in counted and len(shared) else table
        if len(own) > 1 or run not in counted or not len(shared):
            series.append(Series(group.label, colour, own[x], own[y], "dotted"))
        series += swap_marks(
            run, np.interp(run.swapped["round"].astype(float), table.index, table[x]), colour
        )
    return series


def swap_marks(run: Run, places: pd.Series, colour: int | None = None) -> list[Series]:
    """`places` has an x for each of the run's swaps."""
    swaps = zip(run.swapped.seat, run.swapped["name"], places, strict=True)
    return [Series(f"{seat} swapped to {name}", colour, x, np.nan, "swap") for seat, name, x in swaps]
