"""CSV files that are whole at every moment, and in which text stays text."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

Row = dict[str, Any]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def replace_file(path: Path, data: bytes) -> None:
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(data)
    draft.replace(path)


def write(path: Path, rows: Sequence[Row], columns: Iterable[str] = ()) -> None:
    """`columns` come first, then any others that the rows have."""
    header = list(dict.fromkeys([*columns, *(key for row in rows for key in row)]))
    replace_file(path, _lines([header, *([row.get(key) for key in header] for row in rows)]))


def append(path: Path, rows: Sequence[Row]) -> None:
    with path.open("ab", buffering=0) as file:
        file.write(_lines(row.values() for row in rows))


def _lines(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return None if math.isnan(value) else f"{value:.9g}"
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value
