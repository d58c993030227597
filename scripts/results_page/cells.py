"""Markdown tables with a row for each group of runs. A column is a function from the group to its cell."""

import math
from collections.abc import Callable, Iterable

import pandas as pd

from marlwire_services.sweep.statistics import half_interval

Column = Callable[[pd.DataFrame], str]


def markdown(rows: Iterable[dict[str, str]], caption: str = "") -> str:
    """Without the columns that are empty throughout."""
    frame = pd.DataFrame(rows).fillna("")
    frame = frame.loc[:, (frame != "").any()]
    lines = [frame.columns, ["---"] * frame.shape[1], *frame.to_numpy()]
    table = "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)
    return f"{table}\n\n{caption}".strip()


def grouped(runs: pd.DataFrame, by: str | list[str], columns: dict[str, Column], caption: str = "") -> str:
    groups = (group for _, group in runs.groupby(by, sort=False, dropna=False))
    return markdown(({header: cell(group) for header, cell in columns.items()} for group in groups), caption)


def number(value: float) -> str:
    """Three digits, or all those before the point."""
    return "" if math.isnan(value) else f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def text(column: str, form: str = "{}") -> Column:
    return lambda group: "; ".join(map(form.format, group[column].dropna().unique()))


def mean(column: str, digits: int = 0, scale: float = 1) -> Column:
    """With its 95% interval, unless that is too small to show. Empty where the runs have no such figure."""

    def cell(group: pd.DataFrame) -> str:
        values = group.get(column, pd.Series()).dropna() * scale
        if values.empty:
            return ""
        half = half_interval(list(values))
        return f"{values.mean():z,.{digits}f}" + (f" ± {half:,.{digits}f}" if round(half, digits) > 0 else "")

    return cell


def to_reach(cost: str, digits: int = 0, scale: float = 1) -> Column:
    """A lower bound if a run never got there."""
    return lambda group: "> " * (not group.reached.all()) + mean(f"{cost}_to_reach", digits, scale)(group)
