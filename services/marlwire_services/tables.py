"""CSV files that are whole at every moment, and in which text stays text."""

import csv
import io
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

Row = dict[str, Any]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def replace_file(path: Path, data: bytes, durable: bool = False) -> None:
    """A `durable` file also outlasts a power cut. If writing fails, the old file stays."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None
    draft.replace(path)


def read(path: Path) -> list[dict[str, str]]:
    """The rows that `write` wrote, as text; none if there is no such file."""
    if not path.exists():
        return []
    with path.open(newline="", encoding="utf-8") as file:
        return [{key: unquoted(value or "") for key, value in row.items()} for row in csv.DictReader(file)]


def unquoted(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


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
