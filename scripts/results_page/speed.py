"""The tables of the benchmarks, and of the race against other tools."""

import math
from collections.abc import Callable

import pandas as pd
from cells import Column, grouped, markdown, number, text
from sources import machine, read, seeds

OURS = "marlwire"


def _caption(name: str) -> str:
    return f"`make bench-{name.replace('_', '-')}`; {machine('bench')}."


def benchmark(name: str) -> str:
    """Its CSV as it is."""

    def cell(column: str, value: object) -> str:
        if isinstance(value, int | float) and not isinstance(value, bool):
            return number(value)
        return f"`{value}`" if column in ("command", "settings") else str(value)

    def header(column: str) -> str:
        units = {"mb": "MB", "cpu": "CPU", "us": "µs", "pu": "p.u."}
        return " ".join(units.get(word, word) for word in column.split("_"))

    rows = read(f"bench/{name}").to_dict("records")
    return markdown(
        ({header(key): cell(key, value) for key, value in r.items()} for r in rows), _caption(name)
    )


def scaling() -> str:
    def growth(column: str) -> Column:
        def cell(pair: pd.DataFrame) -> str:
            small, large = pair[column]
            return f"{number(small)} to {number(large)} ({large / small:.1f} times)"

        return cell

    columns = {name: text(name) for name in ("grown", "method", "game")} | {
        "size": lambda pair: " to ".join(map(number, pair["size"])),
        "the job: real steps": growth("real_steps"),
        "training seconds": growth("training_seconds"),
        "peak MB": growth("peak_mb"),
        "settings": text("settings", "`{}`"),
    }
    return grouped(read("bench/scaling"), ["grown", "method"], columns, _caption("scaling"))


def _race() -> pd.DataFrame:
    """The goal's cells are `inf` for a run that never reached it, and empty for one that did not try."""
    race = read("bench/peers").fillna({"variant": ""})
    return race.assign(entry=(race.tool + " " + race.variant).str.strip())


def _median(column: str) -> Column:
    def word(value: float) -> str:
        return "not reached" if math.isinf(value) else number(value)

    def cell(runs: pd.DataFrame) -> str:
        if runs[column].isna().all():
            return ""
        least, middle, most = map(word, runs[column].agg(["min", "median", "max"]))
        return middle if least == most else f"{middle} ({least} to {most})"

    return cell


def peers() -> str:
    columns = {
        "tool": text("entry"),
        "seeds": lambda runs: seeds(runs.seed).partition(" ")[2],
        "seconds to the goal": _median("seconds_to_goal"),
        "real steps to the goal": _median("steps_to_goal"),
        "real steps a second": _median("steps_per_second"),
    }
    return grouped(_race(), "entry", columns, f"Medians, with the least and the most; {machine('bench')}.")


def _ratios(header: str, column: str, ratio: Callable[[float, float], float]) -> list[dict[str, str]]:
    medians = _race().groupby(["tool", "entry"], sort=False)[column].median().replace(math.inf, math.nan)
    return [
        {"ours": entry, "is": header}
        | {rival: number(ratio(ours, theirs)) for (_, rival), theirs in medians.drop(OURS).items()}
        for entry, ours in medians[OURS].dropna().items()
    ]


def peer_ratios() -> str:
    sooner = _ratios("times sooner than", "seconds_to_goal", lambda ours, theirs: theirs / ours)
    faster = _ratios("times the steps a second of", "steps_per_second", lambda ours, theirs: ours / theirs)
    return markdown(sooner + faster, "Ratios of the medians. A cell is empty where one side has none.")


def peer_settings() -> str:
    return grouped(
        _race(), "entry", {"tool": text("entry"), "version": text("version"), "settings": text("settings")}
    )
