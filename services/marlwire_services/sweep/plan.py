"""From a sweep file to the runs that it asks for."""

import hashlib
import json
import re
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from marlwire.errors import BadInput, unknown, validated
from marlwire_services.experiment import loading
from marlwire_services.experiment.presets import Settings, merge
from marlwire_services.experiment.settings import Experiment
from marlwire_services.learning.settings import Section

MAX_RUNS = 100_000


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _by_label(methods: Any) -> Any:
    if isinstance(methods, dict):
        return {str(label): settings or {} for label, settings in methods.items()}
    return {str(method): {} for method in _listed(methods)}


Values = Annotated[list[Any], BeforeValidator(_listed), Field(min_length=1)]


class Regret(Section):
    """As the options of `marlwire regret`."""

    episodes: Annotated[int, Field(ge=2)] = 100
    scripts: Annotated[list[str], BeforeValidator(_listed)] = Field(default_factory=list)
    exploiter: Annotated[int, Field(ge=0)] = 0
    settings: Settings = Field(default_factory=dict)


class SweepFile(Section):
    methods: Annotated[dict[str, Settings], BeforeValidator(_by_label), Field(min_length=1)]
    seeds: Annotated[list[int], BeforeValidator(_listed), Field(min_length=1)] = Field([0])
    settings: Settings = Field(default_factory=dict)
    vary: Annotated[list[dict[str, Values]], BeforeValidator(_listed), Field(min_length=1)] = Field([{}])
    reach: float | dict[str, dict[str, float]] | None = None
    columns: list[str] = Field(default_factory=list)
    win_rates: str | None = None
    anova: str | None = None
    regret: Regret | None = None


@dataclass(frozen=True)
class Trial:
    label: str
    values: dict[str, str]
    """Of the varied settings."""
    experiment: Experiment

    @property
    def name(self) -> str:
        return " ".join(
            [self.label, *(f"{k}={v}" for k, v in self.values.items()), f"seed {self.experiment.seed}"]
        )

    @property
    def folder(self) -> str:
        """Readable, and told apart from look-alikes by a hash."""
        words = re.sub(r"[^\w.]+", "-", " ".join([self.label, *self.values.values()]), flags=re.ASCII)
        digest = hashlib.sha256(repr((self.label, sorted(self.values.items()))).encode()).hexdigest()[:6]
        return f"{words.strip('-.')[:100]}-{digest}-seed{self.experiment.seed}"


@dataclass(frozen=True)
class Study:
    file: SweepFile
    trials: list[Trial]

    @property
    def random_play(self) -> list[Trial]:
        """A run of random play for each game, by which to read its scores."""
        games: dict[str, Trial] = {}
        for trial in self.trials:
            game = trial.experiment.model_dump(include={"env", "env_args", "evaluation"})
            values = {"game": game["env"], "arguments": json.dumps(game["env_args"], sort_keys=True)}
            if (key := repr(values)) not in games:
                games[key] = Trial("random play", values, loading.load("scripted", game))
        return list(games.values())

    def goal(self, trial: Trial) -> tuple[str, float] | None:
        """The column of `progress.csv` that the trial is to reach, and the value."""
        reach = self.file.reach
        if isinstance(reach, dict):
            return next(iter(reach.get(trial.experiment.env, {}).items()), None)
        return None if reach is None else ("score", reach)


def load(path: Path, changes: Settings) -> Study:
    """Every run is validated first. `changes` win over the file, and may give `seeds` and `regret`."""
    changes, given = dict(changes), loading.read(path)
    outer = {key: changes.pop(key) for key in list(changes) if key.partition(".")[0] in ("seeds", "regret")}
    given = merge(given, loading.nested(outer))
    file = validated(SweepFile, given)
    trials: dict[str, Trial] = {}
    for (label, own), grid in product(file.methods.items(), file.vary):
        for values, seed in product(product(*grid.values()), file.seeds):
            point = dict(zip(grid, values, strict=True))
            settings = merge(
                *map(loading.nested, ({"method": label}, file.settings, own, point, {"seed": seed}))
            )
            experiment = loading.resolve(settings, path.parent, changes)
            trial = Trial(
                label, {k: v if isinstance(v, str) else json.dumps(v) for k, v in point.items()}, experiment
            )
            trials[trial.folder] = trial
            if len(trials) > MAX_RUNS:
                raise BadInput(f"{path} asks for more than {MAX_RUNS:,} runs")
    study = Study(file, list(trials.values()))
    _check(study)
    return study


def _check(study: Study) -> None:
    file = study.file
    if any("seed" in settings for settings in (file.settings, *file.vary, *file.methods.values())):
        raise BadInput("a sweep's seeds go in 'seeds'")
    if file.regret is not None:
        games = {trial.experiment.model_dump_json(include={"env", "env_args"}) for trial in study.trials}
        if len(games) > 1 or not all(trial.experiment.is_psro for trial in study.trials):
            raise BadInput("regret: every run must be of PSRO, on one game")
    if file.win_rates is not None and file.win_rates not in file.methods:
        raise unknown("win_rates method", file.win_rates, file.methods)
    if file.anova is not None:
        if not all(len(grid.get(file.anova, ())) > 1 for grid in file.vary):
            raise BadInput(f"anova: {file.anova} needs two or more values in every grid of 'vary'")
        if len(set(file.seeds)) < 2:
            raise BadInput("anova: it needs two or more seeds")
    if isinstance(file.reach, dict) and any(len(target) != 1 for target in file.reach.values()):
        raise BadInput("reach: give one column and its value for each game")
