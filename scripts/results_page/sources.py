"""The CSV files of results/, and how each was measured."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

UNRECORDED = "AMD EPYC (Zen 3), 2 cores"
"""The machine of the results that have no machine.csv."""
SETTING = r"env|[a-z_]+\.[A-Za-z_]+"


class NotMeasured(Exception):
    pass


def read(name: str) -> pd.DataFrame:
    """A sweep's varied settings and any `version` stay text."""
    if not (path := Path("results", f"{name}.csv")).exists():
        raise NotMeasured(path)
    text = [column for column in pd.read_csv(path, nrows=0) if re.fullmatch(f"version|{SETTING}", column)]
    return pd.read_csv(path, dtype=dict.fromkeys(text, str))


def machine(folder: str) -> str:
    try:
        rows = read(f"{folder}/machine").dropna(subset="processor").to_dict("records")
    except NotMeasured:
        rows = []
    names = (
        f"{row['processor']}, {row['cores']:g} cores"
        + (f", {row['jobs']:g} runs at a time" if row.get("jobs", 1) > 1 else "")
        for row in rows
    )
    return " and ".join(dict.fromkeys(names)) or UNRECORDED


def seeds(values: Iterable[int]) -> str:
    first, *rest = sorted(set(values))
    if rest and rest[-1] - first == len(rest):
        return f"seeds {first}-{rest[-1]}"
    return f"seed{'s' * bool(rest)} {', '.join(map(str, [first, *rest]))}"


def study_caption(*studies: str) -> str:
    commands = (f"`make study-{study}`, {seeds(read(f'{study}/runs').seed)}" for study in studies)
    return f"{'; '.join(commands)}; {' and '.join(dict.fromkeys(map(machine, studies)))}."
