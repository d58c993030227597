"""PSRO runs: payoffs, mixtures, responses and regret."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from marlwire.data import Array
from marlwire.errors import BadInput
from marlwire_services.games.empirical import EmpiricalGame
from marlwire_services.games.regret import sum_regret
from marlwire_services.report import curves
from marlwire_services.report.exhibits import TITLES, Chart, Exhibit, Panel, Series, Table
from marlwire_services.report.groups import Game
from marlwire_services.report.runs import Run, read_table

REGRET_COLUMNS = "run round real_steps partner_queries sum_regret interval welfare deviations"
AXES = ("real_steps", "partner_queries")


def of_run(run: Run) -> Iterator[Exhibit]:
    mixtures = run.table("mixtures.csv")
    if mixtures.empty:
        return
    seats, symmetric = [seat["seat"] for seat in run.summary["seats"]], bool(run.summary.get("symmetric"))
    game = EmpiricalGame.from_rows(run.table("payoffs.csv").to_dict("records"), len(seats), symmetric)
    # A live run's two files may be an epoch apart.
    for last in sorted(set(mixtures["round"]), reverse=True):
        mixtures = mixtures[mixtures["round"] <= last]
        weights = [_weights(mixtures[mixtures.seat == seat], last) for seat in seats]
        if not game.missing(sizes := [len(each) for each in weights]):
            break
    else:
        return
    payoffs, shown = game.payoffs(sizes), seats[:1] if symmetric else seats
    yield from _payoffs(payoffs, seats, shown)
    final = mixtures[(mixtures["round"] == last) & mixtures.seat.isin(shown) & (mixtures.weight > 0)]
    yield Table("mixture", "The last mixture", "", final.drop(columns="round").to_dict("records"), ["weight"])
    panels = [
        Panel("epoch", "member" if symmetric else f"member of {seat}", shares=each)
        for seat, each in zip(shown, weights, strict=False)
    ]
    for panel in panels:
        panel.series += curves.swap_marks(run, run.swapped["round"])
    note = "A member's weight in each epoch's solution, from white for 0 to dark blue for 1."
    yield Chart("mixtures", "The mixture over epochs", note, panels)
    regrets = [sum_regret(payoffs, [each[:, epoch] for each in weights]) for epoch in range(last + 1)]
    yield _own_regret(run, pd.Series(regrets), sizes)
    yield from _responses(run)


def _weights(mixtures: pd.DataFrame, last: int) -> Array:
    """One seat's, [members, epochs]."""
    weights = np.zeros((mixtures.member.max() + 1, last + 1))
    weights[mixtures.member, mixtures["round"]] = mixtures.weight
    return weights


def _payoffs(payoffs: Array, seats: list[str], shown: list[str]) -> Iterator[Exhibit]:
    if len(seats) != 2:
        rows = [
            {f"member of {seat}": member for seat, member in zip(seats, profile, strict=True)}
            | {f"return of {seat}": value for seat, value in zip(seats, payoffs[profile], strict=True)}
            for profile in itertools.product(*map(range, payoffs.shape[:-1]))
        ]
        note = "Mean returns in the real game."
        yield Table("payoffs", "Payoffs", note, rows, list(rows[0])[len(seats) :])
        return
    for index, seat in enumerate(shown):
        columns = [str(member) for member in range(payoffs.shape[1])]
        rows = [
            {"member": str(member)} | dict(zip(columns, values, strict=True))
            for member, values in enumerate(payoffs[..., index])
        ]
        note = f"Mean returns in the real game. Rows are members of {seats[0]}, and columns of {seats[1]}."
        yield Table(f"payoffs-{index}", f"Payoffs of {seat}", note, rows, columns)


def _own_regret(run: Run, regrets: pd.Series, sizes: list[int]) -> Chart:
    label = f"deviations: this run's final population ({' x '.join(map(str, sizes))} members)"
    table = run.progress.assign(regret=regrets).dropna(subset="regret")
    panels = [Panel("epoch", "SumRegret", [Series(label, 0, regrets.index, regrets)])]
    panels[0].series += curves.swap_marks(run, run.swapped["round"])
    panels += [Panel(TITLES[x], "SumRegret", [Series(label, 0, table[x], table.regret)]) for x in AXES]
    note = (
        "What the seats gain by deviating from each epoch's mixture. An equilibrium ends at 0 by "
        "construction, however weak the population: marlwire regret compares runs."
    )
    return Chart("own-regret", "Regret within the run's final population", note, panels, 3)


def _responses(run: Run) -> Iterator[Exhibit]:
    responses = run.table("responses.csv")
    if responses.empty:
        return
    panels = []
    for steps in ("real_steps", "model_steps") if responses.model_steps.any() else ("real_steps",):
        series = [
            Series(f"epoch {epoch}", int(epoch), table[steps], table.score)
            for (epoch, _), table in responses.groupby(["round", "seat"])
        ]
        panels.append(Panel(f"{steps.replace('_', ' ')} of the response", "return", series))
    note = "A curve for each epoch and responding seat, against the others' mixture of that time."
    yield Chart("responses", "How each response learned", note, panels)


def read_regret(file: Path, runs: list[Run]) -> dict[Run, pd.DataFrame]:
    """A file of `marlwire regret`, by run and round."""
    by_path = {run.path.resolve(): run for run in runs}
    found = {}
    for name, table in read_table(file, REGRET_COLUMNS).groupby("run"):
        needed = table[["round", *AXES, "sum_regret"]].to_numpy(float)
        if table["round"].duplicated().any() or not np.isfinite(needed).all():
            raise BadInput(f"{file}: {name} has a round twice, or a row without its costs or regret")
        if run := by_path.get(Path(name).resolve()):
            found[run] = table.set_index("round").sort_index()
    if not found:
        raise BadInput(f"{file} names none of these runs; its paths are taken from the working directory")
    return found


def combined_regret(game: Game, tables: dict[Run, pd.DataFrame]) -> Iterator[Exhibit]:
    known = [tables[run] for run in game.runs if run in tables]
    if not known:
        return
    panels = []
    for (y, title), x in itertools.product({"sum_regret": "SumRegret", "welfare": "welfare"}.items(), AXES):
        panels.append(Panel(TITLES[x], title, wide="x"))
        for colour, group in enumerate(game.groups):
            series = curves.of_group(group, colour, tables, x, y)
            alone = [run for run in group.counted if run in tables]
            if y == "sum_regret" and len(alone) == 1:
                series[0].y_interval = tables[alone[0]].interval.to_numpy(float)
            panels[-1].series += series
    deviations = "; ".join(pd.concat(known).deviations.unique())
    note = f"Deviations: {deviations}. {curves.NOTE} The band of a lone run is over its episodes."
    yield Chart("regret", "Regret in the combined game", note, panels)
