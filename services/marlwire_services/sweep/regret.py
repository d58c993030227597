"""A PSRO study's regrets: the runs of each seed form one combined game."""

from pathlib import Path

import pandas as pd

from marlwire.seeds import derive
from marlwire_services import combined_game, tables
from marlwire_services.sweep import statistics
from marlwire_services.sweep.plan import Study
from marlwire_services.tables import Row

COSTS = [
    "real_steps",
    "partner_queries",
    "rollout_queries",
    "plan_queries",
    "probe_queries",
    "payoff_queries",
]


async def measure(study: Study, folder: Path, outside: dict[str, str]) -> None:
    """A seed's table is kept, and used again while its runs and the settings are the same."""
    settings = study.file.regret
    assert settings
    for seed in study.file.seeds:
        if not (path := _kept(study, folder, seed)).exists():
            runs = [folder / trial.folder for trial in study.trials if trial.experiment.seed == seed]
            changes = settings.settings
            options = combined_game.Options(
                settings.episodes, settings.scripts, settings.exploiter, seed, outside, changes, None
            )
            rows = await combined_game.regrets(runs, options)
            path.parent.mkdir(exist_ok=True)
            tables.write(path, rows)


def _kept(study: Study, folder: Path, seed: int) -> Path:
    runs = [trial.experiment.model_dump_json() for trial in study.trials if trial.experiment.seed == seed]
    return folder / "regrets" / f"seed{seed}-{derive(0, repr(study.file.regret), *runs):08x}.csv"


def write(study: Study, folder: Path) -> dict[str, list[Row]]:
    """`regret.csv` has every run's curve, and `regret_means.csv` the means over seeds."""
    frames = []
    for trial in study.trials:
        regrets = pd.read_csv(_kept(study, folder, trial.experiment.seed))
        own = regrets[regrets.run.map(lambda run: Path(run).name) == trial.folder]
        progress = pd.read_csv(folder / trial.folder / "progress.csv")
        label = " ".join([trial.label, *(f"{key}={value}" for key, value in trial.values.items())])
        more = progress[["round", *COSTS[2:], "response_score"]]
        frames.append(own.merge(more, on="round").assign(method=label, seed=trial.experiment.seed))
    curves = pd.concat(frames)
    tables.write(folder / "regret.csv", curves.to_dict("records"), ["method", "seed"])
    groups = curves.groupby(["method", "round"], sort=False)
    means = groups[["sum_regret", "welfare", "response_score", *COSTS]].mean()
    means.insert(1, "interval", groups.sum_regret.agg(lambda values: statistics.half_interval(list(values))))
    means = means.reset_index()
    tables.write(folder / "regret_means.csv", means.to_dict("records"))
    goal, rows = means[means.method == means.method[0]].sum_regret.iloc[-1], []
    for _, curve in means.groupby("method", sort=False):
        index = statistics.settled(list(curve.sum_regret), goal)
        then = curve.iloc[-1 if index is None else index]
        costs = {f"{name}_to_settle": f"{'>' * (index is None)}{then[name]:,.0f}" for name in COSTS[:2]}
        rows.append(curve.iloc[-1].drop(["round", "response_score"]).to_dict() | costs)
    return {f"SumRegret at the end, and the cost to settle at {goal:.3g}, where {means.method[0]} ends": rows}
