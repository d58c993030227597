"""Tables for the terminal. Users' names are printed as text, never as markup."""

import math
from collections.abc import Iterable
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from marlwire_services.api import Result
from marlwire_services.orchestrator.ledger import TOTALS
from marlwire_services.run_directory import outcome
from marlwire_services.tables import Row

PLAIN_WIDTH = 200
"""Where the output is not a terminal."""


def plain_console(stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = PLAIN_WIDTH
    return console


def number(value: Any) -> str:
    if not isinstance(value, int | float):
        return "" if value is None else str(value)
    if math.isnan(value):
        return ""
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 1000 else f"{value:.4g}"


def _table(title: str, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for i, name in enumerate(header):
        table.add_column(name.replace("_", " "), justify="right" if i else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(number, row))
    console = plain_console()
    console.print(f"\n{title}")
    console.print(table)


def closing_table(result: Result) -> None:
    experiment, last, all_in = result.experiment, result.progress[-1], result.summary["all_in"]
    title = f"{experiment.method} on {experiment.env}, seed {experiment.seed}, after {last['round']} rounds"
    figures = outcome(last)
    model = {k.removeprefix("world_"): figures.pop(k) for k in list(figures) if k.startswith("world_")}
    show({title: [figures]} | ({"World model, on held-out steps": [model]} if model else {}))
    costs = [[name.replace("_", " "), last[name], all_in[name]] for name in TOTALS]
    costs = [row for row in costs if row[0] != "model steps" or row[2]]
    purposes = [name for name in last if name.endswith("_queries") and name not in TOTALS and last[name]]
    costs[1:1] = [[f"  for {name.removesuffix('_queries')}", last[name], None] for name in purposes]
    seats = len(result.summary["seats"])
    costs += [
        ["interactions", last["partner_queries"] // seats, all_in["partner_queries"] // seats],
        ["seconds", None, last["seconds"]],
    ]
    _table("Cost", ["", "training", "with evaluation and overhead"], costs)
    if not result.summary["repeatable"]:
        print("\nAn agent does not honour seeds, so this run cannot be repeated exactly.")
    print(f"\nThe run is in {result.directory}")


def show(tables: dict[str, list[Row]]) -> None:
    """Tables by title, without the columns that are empty throughout."""
    for title, rows in tables.items():
        header = list(dict.fromkeys(name for row in rows for name, value in row.items() if number(value)))
        _table(title, header, (map(row.get, header) for row in rows))
