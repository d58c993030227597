"""A finished study's tables, from its run directories."""

from collections.abc import Callable, Hashable
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd
from scipy import stats

from marlwire.errors import unknown
from marlwire_services import run_directory, tables
from marlwire_services.sweep import machine, statistics
from marlwire_services.sweep.plan import Study, Trial
from marlwire_services.tables import Row

COSTS = ("partner_queries", "real_steps", "network_bytes", "seconds")
CURVE = ["round", "partner_queries", "target_queries", "real_steps", "score"]
CURVE_POINTS = 100
Done = tuple[Trial, Row]


def write(study: Study, folder: Path) -> dict[str, list[Row]]:
    """Writes the CSV files, and gives what to print, by title."""
    logs = [(trial, pd.read_csv(folder / trial.folder / "progress.csv")) for trial in study.trials]
    runs = [(trial, _run_row(study, trial, log.to_dict("records"))) for trial, log in logs]
    groups = _grouped(runs, lambda trial: (trial.label, *trial.values.items()))
    table = [_group_row(group) for group in groups]
    tables.write(folder / "runs.csv", [row for _, row in runs])
    tables.write(folder / "table.csv", table)
    tables.write(folder / "curves.csv", [point for trial, log in logs for point in _curve(trial, log)])
    machine.write((folder / trial.folder for trial in study.trials), folder)
    varied = dict.fromkeys(key for trial in study.trials for key in trial.values)
    final = ["method", *varied, "seeds", "score", "score_interval", *study.file.columns, *COSTS]
    if any(row["target_queries"] for row in table):
        final.insert(final.index("partner_queries") + 1, "target_queries")
    if any(row["model_steps"] for row in table):
        final.insert(final.index("real_steps") + 1, "model_steps")
    games = [_game_row(trial, folder) for trial in study.random_play]
    tables.write(folder / "games.csv", games)
    heading = "A score is the mean return per seat and episode"
    if len(games) > 1:
        heading += f". These {len(games)} games differ: do not compare scores between them"
    shown = {heading: games}
    shown["At the end (means over seeds)"] = [{key: row.get(key) for key in final} for row in table]
    if reached := [_reach_row(row, ["method", *varied]) for row in table if "goal" in row]:
        shown["To reach a value (without `target` queries; > marks a bound)"] = reached
    if study.file.win_rates is not None:
        shown["Win rates"] = _win_rates(runs, study.file.win_rates, folder)
        tables.write(folder / "win_rates.csv", shown["Win rates"])
    if study.file.anova is not None:
        title = f"One-way ANOVA of the score over {study.file.anova}"
        shown[title] = _anova(runs, study.file.anova)
        tables.write(folder / "anova.csv", shown[title])
    return shown


def _grouped(runs: list[Done], key: Callable[[Trial], Hashable]) -> list[list[Done]]:
    groups: dict[Hashable, list[Done]] = {}
    for run in runs:
        groups.setdefault(key(run[0]), []).append(run)
    return list(groups.values())


def _game_row(trial: Trial, folder: Path) -> Row:
    """A game's version is that of its library, or else marlwire's."""
    summary = run_directory.read_summary(folder / trial.folder)
    library = trial.experiment.env.partition(".")[0]
    library = library if library in summary["versions"] else "marlwire"
    version = f"{library} {summary['versions'][library]}"
    return {**trial.values, "version": version, "random_score": summary["score"]}


def _names(trial: Trial) -> Row:
    return {"method": trial.label, **trial.values, "seed": trial.experiment.seed}


def _curve(trial: Trial, log: pd.DataFrame) -> list[Row]:
    """Evenly spaced evaluations, with the first and the last."""
    progress = log[CURVE].round(4)
    kept = np.unique(np.linspace(0, len(progress) - 1, CURVE_POINTS).round().astype(int))
    return [_names(trial) | point for point in progress.iloc[kept].to_dict("records")]


def _run_row(study: Study, trial: Trial, progress: list[Row]) -> Row:
    """A run that never reaches its goal is charged all that it spent, which is a lower bound."""
    row = _names(trial) | progress[-1]
    if goal := study.goal(trial):
        column, value = goal
        if column not in progress[-1]:
            raise unknown("column", column, progress[-1])
        index = statistics.first_reached([evaluation[column] for evaluation in progress], value)
        then = dict(progress[-1 if index is None else index])
        then["partner_queries"] -= then["target_queries"]
        row |= {"goal": f"{column} {value:g}", "reached": int(index is not None)}
        row |= {f"{cost}_to_reach": then[cost] for cost in COSTS}
    return row


def _group_row(group: list[Done]) -> Row:
    trial, rows = group[0][0], [row for _, row in group]
    summary = {"method": trial.label, **trial.values, "seeds": len(rows)}
    for key, first in rows[0].items():
        if key in summary or key == "seed":
            continue
        values = [row[key] for row in rows if key in row]
        summary[key] = first if key == "goal" else sum(values) if key == "reached" else fmean(values)
        if key == "score":
            summary["score_interval"] = statistics.half_interval(values)
    return summary


def _reach_row(row: Row, keys: list[str]) -> Row:
    bound = "" if row["reached"] == row["seeds"] else ">"
    shown = {key: row.get(key) for key in (*keys, "goal")} | {
        "reached": f"{row['reached']} of {row['seeds']}"
    }
    return shown | {cost: f"{bound}{row[f'{cost}_to_reach']:,.0f}" for cost in COSTS}


def _win_rates(runs: list[Done], champion: str, folder: Path) -> list[Row]:
    """Runs with one seed end on the same episodes, so their returns are compared episode by episode."""
    rows = []
    for group in _grouped(runs, lambda trial: tuple(trial.values.items())):
        returns = {
            same[0][0].label: np.concatenate(
                [pd.read_csv(folder / trial.folder / "returns.csv").mean(axis=1) for trial, _ in same]
            )
            for same in _grouped(group, lambda trial: trial.label)
        }
        ours = returns.pop(champion)
        for rival, theirs in returns.items():
            rate = statistics.win_rate(ours, theirs) if len(ours) == len(theirs) else None
            rows.append({"method": champion, **group[0][0].values, "against": rival, "win_rate": rate})
    return rows


def _anova(runs: list[Done], factor: str) -> list[Row]:
    def others(trial: Trial) -> dict[str, str]:
        return {"method": trial.label} | {key: value for key, value in trial.values.items() if key != factor}

    rows: list[Row] = []
    for group in _grouped(runs, lambda trial: tuple(others(trial).items())):
        levels = _grouped(group, lambda trial: trial.values[factor])
        test = stats.f_oneway(*([row["score"] for _, row in level] for level in levels))
        rows.append({**others(group[0][0]), "F": float(test.statistic), "p": float(test.pvalue)})
    adjusted = statistics.holm([row["p"] for row in rows])
    return [row | {"p_holm": p} for row, p in zip(rows, adjusted, strict=True)]
