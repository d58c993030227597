"""The combined game of several PSRO runs, and each solution's SumRegret in it (Dyna-PSRO, section 4)."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from marlwire.data import Array
from marlwire.errors import BadInput
from marlwire.seeds import derive
from marlwire.v1 import runner_pb2 as pb
from marlwire_services import arena
from marlwire_services.experiment import loading
from marlwire_services.games.empirical import Profile
from marlwire_services.orchestrator import joint
from marlwire_services.orchestrator.response import Response
from marlwire_services.tables import Row
from marlwire_services.trained import TrainedRun

Solution = list[dict[int, float]]
"""Each seat's chances, by the ids of the combined game."""
Form = dict[tuple[Profile, int], float]
"""A figure that is linear in the cells: a weight for each profile and seat."""
Z_95 = 1.96


@dataclass
class Options:
    episodes: int
    """Per cell, to score with. Deviations are chosen on a quarter as many others."""
    scripts: list[str]
    exploiter_steps: int
    seed: int
    outside: dict[str, str]
    changes: dict[str, Any]
    tls_folder: Path | None


@dataclass
class Cells:
    """Payoff samples, played when they are first needed."""

    game: "CombinedGame"
    episodes: int
    seed: int
    samples: dict[Profile, Array] = field(default_factory=dict)

    async def cover(self, forms: list[Form]) -> None:
        missing = sorted({profile for form in forms for profile, _ in form} - self.samples.keys())
        seed = derive(self.seed, len(self.samples))
        played = await joint.simulate(self.game.team, self.game.members, missing, self.episodes, seed)
        self.samples |= dict(zip(missing, played, strict=True))

    def estimate(self, form: Form) -> tuple[float, float]:
        """The mean and its variance. Cells are independent; the seats of one episode are not."""
        terms: dict[Profile, Array] = {}
        for (profile, seat), weight in form.items():
            terms[profile] = terms.get(profile, 0) + weight * self.samples[profile][:, seat]
        variance = sum(term.var(ddof=1) / len(term) for term in terms.values() if len(term) > 1)
        return float(sum(term.mean() for term in terms.values())), float(variance)


class CombinedGame:
    """With one population in every run, it has one too, and only the first seat's deviations are played."""

    def __init__(self, place: arena.Arena, runs: list[TrainedRun]) -> None:
        self.place, self.team, self.runs = place, place.team, runs
        self.seats, self.shared = range(len(runs[0].seats)), all(run.shared for run in runs)
        self.members: list[dict[int, pb.Member]] = [{} for _ in self.seats]
        self.pool: list[dict[int, str]] = [{} for _ in self.seats]
        """The deviations of each seat, with their names."""
        self._ids: dict[Any, int] = {}

    def _id(self, *key: Any) -> int:
        return self._ids.setdefault(key, len(self._ids))

    async def enter(self, run: TrainedRun, seat: int, member: int) -> int:
        if (id := self._id(run.path, member)) not in self.members[seat]:
            for i in self.seats if self.shared else [seat]:
                self.members[i][id] = await self.place.member(run, i, member, id)
        return id

    async def solution(self, run: TrainedRun, epoch: int | None = None) -> Solution:
        mixtures = [run.mixture(name, epoch) for name in run.seats]
        return [{await self.enter(run, i, m): w for m, w in mixtures[i].items()} for i in self.seats]

    async def pool_runs(self) -> None:
        """Each run gives as many members as the smallest has, evenly spaced and with its last among them."""
        for seat in self.seats:
            sizes = [len(run.mixture(run.seats[seat], whole=True)) for run in self.runs]
            for run, size in zip(self.runs, sizes, strict=True):
                for member in np.linspace(size - 1, 0, min(sizes)).round().astype(int).tolist():
                    self.pool[seat][await self.enter(run, seat, member)] = f"{run.path} member {member}"

    async def pool_script(self, script: str) -> None:
        for seat in self.seats:
            id = self._id(script)
            self.members[seat][id], self.pool[seat][id] = await self.place.script(script, seat, id), script

    async def pool_exploiters(self, steps: int, seed: int) -> None:
        """A fresh response to each run's last solution, trained with no planning."""
        team = self.team
        team.roster.learners = team.game.names[:1] if self.shared else team.game.names
        await team.open_sites()
        for number, run in enumerate(self.runs, 1):
            players = [pb.Player() for _ in self.seats]
            for seat, mixture in enumerate(await self.solution(run)):
                for id, weight in mixture.items():
                    players[seat].members.append(self.members[seat][id])
                    players[seat].members[-1].weight = weight
            id = self._id("exploiter", number)
            for seat, site in team.sites.items():
                await Response(site, team.first[seat], players, number, derive(seed, number, seat)).train(
                    steps, False
                )
                for i in self.seats if self.shared else [seat]:
                    self.members[i][id], self.pool[i][id] = (
                        team.first[seat].member(number, id),
                        f"exploiter of {run.path}",
                    )

    def payoff(self, solution: Solution, seat: int, deviation: int | None = None) -> Form:
        """The seat's expected return under the solution, or when it alone plays `deviation`."""
        mixtures = [
            {deviation: 1.0} if i == seat and deviation is not None else m for i, m in enumerate(solution)
        ]
        form: Form = Counter()  # type: ignore[assignment]
        for choice in itertools.product(*(mixture.items() for mixture in mixtures)):
            profile, weight = tuple(id for id, _ in choice), math.prod(w for _, w in choice)
            played = tuple(sorted(profile)) if self.shared else profile
            places = [i for i in self.seats if played[i] == profile[seat]] if self.shared else [seat]
            for place in places:
                form[played, place] += weight / len(places)
        return form


def _combine(*terms: tuple[float, Form]) -> Form:
    total: Form = {}
    for factor, form in terms:
        for key, weight in form.items():
            total[key] = total.get(key, 0) + factor * weight
    return total


async def regrets(paths: list[Path], options: Options) -> list[Row]:
    """A row for each evaluated epoch of each run."""
    runs = list(map(TrainedRun, dict.fromkeys(paths)))
    for run in runs:
        if difference := arena.game_difference(runs[0], run):
            raise BadInput(difference)
        if not run.experiment.is_psro:
            raise BadInput(f"{run.path} is a run of {run.experiment.method}, which has no empirical game")
    game_settings = runs[0].experiment.model_dump(include={"env", "env_args", "evaluation"})
    experiment = loading.resolve(
        {"method": "psro", "seed": options.seed, **game_settings}, Path(), options.changes
    )
    async with arena.opened(experiment, options.outside, options.tls_folder) as place:
        game = CombinedGame(place, runs)
        await game.pool_runs()
        for script in options.scripts:
            await game.pool_script(script)
        if options.exploiter_steps:
            await game.pool_exploiters(options.exploiter_steps, derive(options.seed, "exploiter"))
        points = [
            (run, row, await game.solution(run, int(row["round"]))) for run in runs for row in run.progress
        ]
        figures = await _score(game, [solution for _, _, solution in points], options)
    kinds = ["the runs' members", *options.scripts, *["exploiters"] * bool(options.exploiter_steps)]
    label = f"{len(game.pool[0])} policies a seat: {', '.join(kinds)}"
    return [
        {
            "run": str(run.path),
            **{name: int(row[name]) for name in ("round", "real_steps", "partner_queries")},
        }
        | figure
        | {"deviations": label}
        for (run, row, _), figure in zip(points, figures, strict=True)
    ]


async def _score(game: CombinedGame, solutions: list[Solution], options: Options) -> list[Row]:
    """Choosing the best deviation and scoring it on the same episodes would count their luck as regret."""
    choosing = Cells(game, max(options.episodes // 4, 1), derive(options.seed, "choose"))
    scoring = Cells(game, options.episodes, derive(options.seed, "score"))
    seats, factor = ([0], len(game.seats)) if game.shared else (list(game.seats), 1)
    offers = [[{id: game.payoff(s, i, id) for id in game.pool[i]} for i in seats] for s in solutions]
    await choosing.cover([form for offer in offers for forms in offer for form in forms.values()])
    chosen = [
        [max(forms, key=lambda id: choosing.estimate(forms[id])[0]) for forms in offer] for offer in offers
    ]
    welfares = [_combine(*((factor, game.payoff(s, i)) for i in seats)) for s in solutions]
    gains = [
        _combine((-1, welfare), *((factor, forms[id]) for forms, id in zip(offer, ids, strict=True)))
        for welfare, offer, ids in zip(welfares, offers, chosen, strict=True)
    ]
    await scoring.cover(gains)
    rows = []
    for gain, welfare, ids in zip(gains, welfares, chosen, strict=True):
        mean, variance = scoring.estimate(gain)
        row: Row = {
            "sum_regret": mean,
            "interval": Z_95 * math.sqrt(variance),
            "welfare": scoring.estimate(welfare)[0],
        }
        rows.append(
            row | {"best_deviation": "; ".join(game.pool[i][id] for i, id in zip(seats, ids, strict=True))}
        )
    return rows
