"""One game's groups side by side: scores, costs, and the cost of a score."""

import math
from collections.abc import Iterator
from statistics import fmean

from marlwire_services.experiment.settings import IN_A_ROW
from marlwire_services.report import curves
from marlwire_services.report.exhibits import TITLES, Chart, Exhibit, Panel, Series, Table
from marlwire_services.report.groups import Game, Group, differing, text
from marlwire_services.sweep.statistics import first_reached, half_interval
from marlwire_services.tables import Row

TARGETS = "Partner queries leave out those for an update's targets."


def exhibits(game: Game, reach: float | None) -> Iterator[Exhibit]:
    note = f"Means over seeds, with 95% intervals. Costs are for training; all-in adds overhead. {TARGETS}"
    yield Table("scores", "At the last evaluation", note, [_last(group) for group in game.groups])
    if trained := _trained(game):
        panels = [
            Panel(title, "score", _scores(game, cost, reach), wide="" if cost == "seconds" else "x")
            for cost, title in TITLES.items()
        ]
        yield Chart("score-against-cost", "Score against each cost", curves.NOTE, panels)
        if reach is not None:
            yield from _reaching(trained, reach)


def _trained(game: Game) -> dict[int, Group]:
    """By colour."""
    return {
        colour: group
        for colour, group in enumerate(game.groups)
        if group.settings["method"] != "scripted" and group.counted
    }


def _last(group: Group) -> Row:
    ends = [run.progress.iloc[-1] for run in group.counted]
    finished = sum(run.summary["status"] == "finished" for run in group.runs)
    row: Row = {"method": group.label, "seeds": len(ends)}
    if finished < len(group.runs):
        row["finished"] = f"{finished} of {len(group.runs)}"
    if not ends:
        return row
    scores = [end.score for end in ends]
    row |= {"score": fmean(scores), "score_interval": half_interval(scores)}
    parts = [name for name in ends[0].index if name.endswith("_queries") or name == "model_steps"]
    for name in dict.fromkeys([*TITLES, *parts]):
        mean = fmean(end.get(name, math.nan) for end in ends)
        if mean or name in TITLES:
            row[name] = mean
    if all("all_in" in run.summary for run in group.counted):
        row["all-in_bytes"] = fmean(run.summary["all_in"]["network_bytes"] for run in group.counted)
    return row


def _over(game: Game, x: str, y: str) -> list[Series]:
    progress = {run: run.progress for run in game.runs}
    groups = _trained(game).items()
    return [series for colour, group in groups for series in curves.of_group(group, colour, progress, x, y)]


def _scores(game: Game, cost: str, reach: float | None) -> list[Series]:
    series = _over(game, cost, "score")
    for colour, group in enumerate(game.groups):
        if group.settings["method"] == "scripted" and group.counted:
            score = _last(group)["score"]
            series.append(Series(group.label, None if group.random else colour, math.nan, score, "level"))
    if reach is not None:
        series.append(Series(f"score {reach:g}", None, math.nan, reach, "goal"))
    return series


def _reaching(groups: dict[int, Group], reach: float) -> Iterator[Exhibit]:
    """A run that never reaches the score is charged all that it spent, which is a lower bound."""
    rows, points = [], []
    for colour, group in groups.items():
        firsts = {run: first_reached(run.progress.score.tolist(), reach) for run in group.counted}
        reached = sum(first is not None for first in firsts.values())
        bound = reached < len(firsts)
        row: Row = {"method": group.label, "reached": f"{reached} of {len(firsts)}"}
        for cost in TITLES:
            spent = [run.progress[cost].iloc[-1 if first is None else first] for run, first in firsts.items()]
            interval = math.nan if bound else half_interval(spent)
            row |= {cost: fmean(spent), f"{cost}_interval": interval, f"{cost}_is_bound": bound}
        rows.append(row)
        x, y, dx, dy = (
            row[cost + part] for part in ("", "_interval") for cost in ("real_steps", "partner_queries")
        )
        points.append(Series(group.label, colour, x, y, "bound" if bound else "point", dy, dx))
    note = (
        f"Reached at the first of {IN_A_ROW} evaluations in a row that meet it. A run that never does is "
        f"charged all that it spent, and > marks such a bound. {TARGETS}"
    )
    yield Table("cost-to-reach", f"Cost to reach a score of {reach:g}", note, rows)
    note = "Lower left is cheaper in both. Bars are 95% intervals. A hollow mark with an arrow is a bound."
    panel = Panel(TITLES["real_steps"], TITLES["partner_queries"], points, wide="xy", from_zero="xy")
    yield Chart("queries-against-steps", f"Queries against real steps, to reach {reach:g}", note, [panel], 1)


def own_figures(game: Game) -> Iterator[Exhibit]:
    """The other columns of `progress.csv`, such as a world model's error."""
    names = dict.fromkeys(name for run in game.runs for name in run.progress.dropna(axis=1, how="all"))
    costs = {*TITLES, "model_steps", "score"}
    own = [name for name in names if name not in costs and not name.endswith("_queries")]
    panels = [Panel("round", name, _over(game, "round", name)) for name in own]
    if panels := [panel for panel in panels if panel.series]:
        yield Chart("own-figures", "The methods' and the game's own figures", curves.NOTE, panels, 3)


def inventory(game: Game) -> Iterator[Exhibit]:
    rows = []
    for group in game.groups:
        for run in group.runs:
            row = {
                "run": run.name,
                "method": group.label,
                "seed": str(run.experiment["seed"]),
                "status": run.status,
            }
            for last in run.progress.reset_index().tail(1).to_dict("records"):
                row |= {name: last[name] for name in ("round", "score", "partner_queries", "real_steps")}
            row |= {name: run.summary[name] for name in ("recoveries", "error") if run.summary.get(name)}
            rows.append(row | ({"repeatable": "no"} if run.summary.get("repeatable") is False else {}))
    all_well = all(run.status == "finished" for run in game.runs)
    versions = dict.fromkeys(" ".join(pair) for run in game.runs for pair in run.summary["versions"].items())
    yield Table("runs", "Every run", f"Libraries: {', '.join(versions)}.", rows, folded=all_well)
    groups = [group for group in game.groups if not group.random]
    if keys := differing([group.runs[0] for group in groups]):
        rows = [{"setting": key} | {g.label: text(g.settings.get(key)) for g in groups} for key in keys]
        yield Table("settings", "Settings that differ", "", rows, folded=True)
