"""The user's profiles: one CSV file with named columns, or MAPDN's three."""

import re
from pathlib import Path

import numpy as np

from marlwire.errors import BadInput
from marlwire_envs.voltage.feeder import Feeder
from marlwire_envs.voltage.profiles import Profiles
from marlwire_envs.voltage.table import Table

TIME_NAMES = ("time", "timestamp", "datetime", "date_time", "date")
POWER_NAME = re.compile(r"(pv|load)_?(\d+)_([km]?)(w|var)")
NEAR_MISS = re.compile(r"^(pv|sgen|load)_?\d|\d_[km]?(w|var?)h?$")  # other columns are ignored
TO_MEGA = {"": 1e-6, "k": 1e-3, "m": 1.0}
EXAMPLES = "pv_0_kw, load_0_kw and load_0_kvar"

Key = tuple[str, int, str]  # element, its index in the net, and "w" or "var"


def read_profiles(path: Path, feeder: Feeder) -> Profiles:
    """A load without a reactive column keeps the power factor that it has in the net."""
    table = Table(path, _is_header, f"a time column and names like {EXAMPLES}")
    wanted: list[Key] = [("pv", pv, "w") for pv in feeder.pvs]
    wanted += [("load", load, unit) for unit in ("w", "var") for load in feeder.loads]
    time, columns = _columns(table, set(wanted), feeder.source)
    start, interval_s = table.clock(time)
    series = np.column_stack([table.numbers(column) for column, _ in columns.values()])
    found = {key: (place, factor) for place, (key, (_, factor)) in enumerate(columns.items())}
    for kind, index, unit in wanted:
        if (kind, index, unit) in found:
            continue
        missing = f"{path}, row {table.header_row}: column {kind}_{index}_k{unit} is missing"
        if unit == "w":
            raise BadInput(missing)
        load = feeder.loads.index(index)
        if feeder.load_mw[load] == 0:
            raise BadInput(f"{missing}, and that load has no power factor in {feeder.source}")
        place, factor = found[kind, index, "w"]
        found[kind, index, unit] = place, factor * feeder.load_mvar[load] / feeder.load_mw[load]
    source, scale = map(np.array, zip(*(found[key] for key in wanted), strict=True))
    return Profiles(str(path), start, interval_s, series, source, scale)


def read_mapdn(folder: Path, feeder: Feeder) -> Profiles:
    """Each file has a timestamp, then a column per element in MW or Mvar, matched by position."""
    pvs, loads = len(feeder.pvs), len(feeder.loads)
    spans, series = [], []
    for name, count in (("pv_active.csv", pvs), ("load_active.csv", loads), ("load_reactive.csv", loads)):
        table = Table(folder / name, lambda names: len(names) > 1, "a time column and one for each element")
        if len(table.names) != 1 + count:
            raise BadInput(
                f"{table.path}, row {table.header_row}: {len(table.names) - 1} columns follow the time, "
                f"but {feeder.source} needs {count}"
            )
        start, interval_s = table.clock(0)
        spans.append(f"{len(table.cells)} rows of {interval_s} s from {start}")
        if spans[-1] != spans[0]:
            raise BadInput(f"{table.path}: it has {spans[-1]}, but pv_active.csv has {spans[0]}")
        series += [table.numbers(column) for column in range(1, 1 + count)]
        del table  # hundreds of megabytes
    source = np.arange(len(series))
    return Profiles(str(folder), start, interval_s, np.column_stack(series), source, np.ones(len(source)))


def _plain(name: str) -> str:
    """`PV 0 (kW)` as `pv_0_kw`."""
    return "_".join(re.findall(r"[^\W_]+", name.lower()))


def _is_header(names: list[str]) -> bool:
    plain = [_plain(name) for name in names]
    known = [name for name in plain if name in TIME_NAMES or POWER_NAME.fullmatch(name)]
    # A title such as "Date:, 2024-06-30" has a known word too, but is narrower than any header.
    return bool(known) and sum(map(bool, plain)) >= 3


def _columns(table: Table, wanted: set[Key], net: str) -> tuple[int, dict[Key, tuple[int, float]]]:
    """The time column, and each power's column with its factor to MW or Mvar."""
    time, row = None, table.header_row
    columns: dict[Key, tuple[int, float]] = {}
    for column, name in enumerate(map(_plain, table.names)):
        if name in TIME_NAMES:
            if time is not None:
                raise table.fault(row, column, "a second time column; put the date and the time in one")
            time = column
        elif match := POWER_NAME.fullmatch(name):
            kind, index, prefix, unit = match.groups()
            key = (kind, int(index), unit)
            if (kind, unit) == ("pv", "var"):
                raise table.fault(row, column, "the agents set a PV's reactive power; remove the column")
            if key not in wanted:
                element = "sgen" if kind == "pv" else kind
                raise table.fault(row, column, f"{net} has no {element} {index} in service")
            if key in columns:
                raise table.fault(row, column, f"it repeats column {table.names[columns[key][0]]}")
            columns[key] = column, TO_MEGA[prefix]
        elif NEAR_MISS.search(name):
            raise table.fault(row, column, f"expected time, or an element and its unit, like {EXAMPLES}")
    if time is None:
        raise BadInput(f"{table.path}, row {row}: column time is missing")
    return time, columns
