"""A CSV file of evenly spaced timestamps and numbers. Errors count rows as a spreadsheet does."""

import csv
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from marlwire.data import Array
from marlwire.errors import BadInput

TEXT = {"encoding": "utf-8-sig", "errors": "replace"}
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
LONGEST_INTERVAL_S = 3600


class Table:
    """The header is the first row whose cells pass `is_header`; `expected` describes it to the user."""

    def __init__(self, path: Path, is_header: Callable[[list[str]], bool], expected: str) -> None:
        self.path = path
        try:
            self.header_row, separator, self.names = self._find_header(is_header, expected)
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                cells = pd.read_csv(
                    path,
                    sep=separator,
                    names=range(len(self.names) + 1),  # one spare, to catch rows that are too long
                    skiprows=self.header_row,
                    skip_blank_lines=False,
                    skipinitialspace=True,
                    keep_default_na=False,
                    na_values=[""],
                    encoding=TEXT["encoding"],
                    encoding_errors=TEXT["errors"],
                )
        except OSError as error:
            raise BadInput(f"{path}: {error.strerror}") from None
        except (pd.errors.ParserError, csv.Error) as error:
            raise BadInput(f"{path}: {str(error).strip().rpartition('error: ')[2]}") from None
        if not isinstance(cells.index, pd.RangeIndex):
            raise BadInput(f"{path}, row {self.header_row + 1}: it has more cells than the header")
        cells.index += self.header_row + 1
        self.cells = cells.dropna(how="all")
        if len(self.cells) < 2:
            raise BadInput(f"{path}, row {self.header_row}: fewer than two rows follow the header")
        if (row := self.cells[len(self.names)].first_valid_index()) is not None:
            raise BadInput(f"{path}, row {row}: it has more cells than the header")

    def _find_header(
        self, is_header: Callable[[list[str]], bool], expected: str
    ) -> tuple[int, str, list[str]]:
        with self.path.open(encoding=TEXT["encoding"], errors=TEXT["errors"]) as file:
            for row, line in zip(range(1, HEADER_WITHIN + 1), file, strict=False):
                separator = max(SEPARATORS, key=line.count)
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                if is_header(names := [cell.strip() for cell in cells]):
                    return row, separator, names
        raise BadInput(f"{self.path}: found no header with {expected}; the file must be CSV in UTF-8")

    def fault(self, row: int, column: int, problem: str) -> BadInput:
        return BadInput(f"{self.path}, row {row}, column {self.names[column] or column + 1}: {problem}")

    def numbers(self, column: int) -> Array:
        values = cells = self._filled(column)
        if cells.dtype.kind not in "fiu":
            text = cells.astype(str).str.strip()
            commas = text[text.str.contains(",", regex=False)]
            if len(commas) and commas.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}(\.\d*)?").all():
                problem = (
                    f"the comma in {commas.iloc[0]!r} may group thousands; write plain numbers like 1234.5"
                )
                raise self.fault(commas.index[0], column, problem)
            if len(commas):  # decimal commas, beside which a point could only group thousands
                text = text.mask(text.str.contains(".", regex=False), "").str.replace(",", ".")
            values = pd.to_numeric(text, errors="coerce")
        with np.errstate(over="ignore"):
            numbers: Array = values.to_numpy(np.float32)
        for row, cell in cells[~np.isfinite(numbers)].items():
            raise self.fault(row, column, f"{str(cell)!r} is not a plain number")
        return numbers

    def clock(self, column: int) -> tuple[np.datetime64, int]:
        """The first row's local time, and the seconds from one row to the next."""
        text = self._filled(column).astype(str).str.strip()
        # Even spacing over several days settles whether 01/02 has the day or the month first.
        best: tuple[int, str, Any] | None = None
        for spelling in _spellings(text.iloc[0]):
            times = pd.to_datetime(text, format=spelling, errors="coerce", utc=True)
            even = max(times.diff().value_counts(), default=0)
            faults = int(times.isna().sum()) + len(times) - 1 - even
            if best is None or faults < best[0]:
                best = faults, spelling, times
            if faults == 0:
                break
        assert best is not None
        _, spelling, times = best
        for row, cell in text[times.isna()].items():
            raise self.fault(
                row, column, f"cannot read {cell!r} as a time; write every row like 2024-06-30 14:15"
            )
        gaps = times.diff().iloc[1:].dt.total_seconds()
        interval = gaps.mode().iloc[0]
        for row, gap in gaps[(gaps != interval) | (gaps <= 0)].items():
            problem = f"{text[row]} is {gap / 60:g} min after the row before"
            fix = (
                f"not {interval / 60:g}; fill the gap" if gap > interval > 0 else "but times must rise evenly"
            )
            hint = " (if the clocks changed, add UTC offsets)" if abs(gap - interval) == 3600 else ""
            raise self.fault(row, column, f"{problem}, {fix}{hint}")
        if interval > LONGEST_INTERVAL_S or interval % 1:
            problem = f"rows are {interval:g} s apart; use whole seconds, and an hour at most"
            raise self.fault(text.index[1], column, problem)
        start = pd.to_datetime(text.iloc[0], format=spelling).tz_localize(None)
        return np.datetime64(start, "s"), int(interval)

    def _filled(self, column: int) -> Any:
        cells = self.cells[column]
        for row in cells.index[cells.isna()]:
            raise self.fault(row, column, "it is empty")
        return cells


def _spellings(sample: str) -> list[str]:
    if sample[:4].isdigit() and sample[4:5] == "-":
        return ["ISO8601"]
    with warnings.catch_warnings(action="ignore"):
        guesses = [guess_datetime_format(sample, dayfirst=dayfirst) for dayfirst in (False, True)]
    # pandas does not guess two-digit years, nor 12:00 AM.
    dates = ("%m/%d/%y", "%d/%m/%y", "%d.%m.%y", "%m/%d/%Y", "%d/%m/%Y")
    usual = [f"{date} {time}" for date in dates for time in ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")]
    fitting = [each for each in usual if pd.notna(pd.to_datetime(sample, format=each, errors="coerce"))]
    return list(dict.fromkeys([*filter(None, guesses), *fitting])) or ["ISO8601"]
