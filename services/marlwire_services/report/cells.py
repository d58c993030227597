"""A table as it reads on the page."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

from marlwire_services.report.exhibits import Table
from marlwire_services.tables import Row

MAX_ROWS = 200
COUNTED = ("_queries", "_steps", "_bytes")


@dataclass
class Cell:
    text: str
    number: bool = False
    interval: str = ""
    shade: float = 0


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _number(value: float, column: str) -> str:
    """Counts in full, and anything else to a few digits."""
    if isinstance(value, int) or column.endswith(COUNTED) or abs(value) >= 1000 or not value:
        return f"{value:,.0f}"
    return f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.2g}"


def grid(table: Table) -> tuple[list[Cell], list[list[Cell]]]:
    """The heading, and the first `MAX_ROWS` rows."""
    keys = dict.fromkeys(key for row in table.rows for key in row)
    joined = {key + part for key in keys for part in ("_interval", "_is_bound")}
    columns = [key for key in keys if key not in joined]
    shaded = [row[key] for row in table.rows for key in table.shaded if _is_number(row.get(key))]
    low, high = min([0, *shaded]), max(shaded, default=0)

    def cell(row: Row, key: str) -> Cell:
        value: Any = row.get(key)
        if not _is_number(value):
            return Cell(value if isinstance(value, str) else "")
        interval: Any = row.get(f"{key}_interval")
        return Cell(
            "> " * bool(row.get(f"{key}_is_bound")) + _number(value, key),
            number=True,
            interval=_number(interval, key) if _is_number(interval) else "",
            shade=(value - low) / (high - low or 1) if key in table.shaded else 0,
        )

    body = [[cell(row, key) for key in columns] for row in table.rows[:MAX_ROWS]]
    # A heading with a space in it holds a user's names, which stay as they are.
    heading = [
        Cell(key if " " in key else key.replace("_", " "), any(row[index].number for row in body))
        for index, key in enumerate(columns)
    ]
    return heading, body
