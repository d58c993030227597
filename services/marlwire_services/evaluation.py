"""Scoring finished runs, alone and beside each other."""

import statistics
from pathlib import Path
from typing import Any

from marlwire import tensors
from marlwire.seeds import derive
from marlwire_services import arena
from marlwire_services.experiment import loading
from marlwire_services.orchestrator import joint
from marlwire_services.sweep.statistics import half_interval
from marlwire_services.tables import Row
from marlwire_services.trained import TrainedRun


async def evaluate(
    paths: list[Path], outside: dict[str, str], changes: dict[str, Any], tls_folder: Path | None
) -> tuple[list[Row], list[Row]]:
    """A row for each run, and the cross-play of the runs of each game."""
    games: list[list[TrainedRun]] = []
    for run in map(TrainedRun, dict.fromkeys(paths)):
        if same := next((runs for runs in games if not arena.game_difference(runs[0], run)), None):
            same.append(run)
        else:
            games.append([run])
    scores, crossed = [], []
    for runs in games:
        experiments = [loading.load(run.path / "experiment.yaml", changes) for run in runs]
        async with arena.opened(experiments[0], outside, tls_folder) as place:
            team, seats = place.team, range(len(place.team.game.seats))
            players = [
                [
                    place.outside[i].player(0) if i in place.outside else await place.player(run, i)
                    for i in seats
                ]
                for run in runs
            ]
            for run, team.experiment, own in zip(runs, experiments, players, strict=True):
                response = await joint.evaluate(team, own, derive(team.experiment.seed, "evaluate", "last"))
                means = tensors.decode(response.returns).mean(1, dtype=float)
                row = {"run": str(run.path), "score": means.mean(), "interval": half_interval(means.tolist())}
                scores.append(row | dict(sorted(response.metrics.items())))
            team.experiment, visits = experiments[0], [i for i in seats if i not in place.outside]
            for visitor, guests in zip(runs, players, strict=True) if len(runs) > 1 and visits else ():
                for host, hosts in zip(runs, players, strict=True):
                    returns = []
                    for i in visits:
                        mixed = [*hosts[:i], guests[i], *hosts[i + 1 :]]
                        response = await joint.evaluate(
                            team, mixed, derive(team.experiment.seed, "cross-play")
                        )
                        returns.append(tensors.decode(response.returns)[:, i].mean(dtype=float))
                    crossed.append(
                        {
                            "run": str(visitor.path),
                            "beside": str(host.path),
                            "score": statistics.fmean(returns),
                        }
                    )
    return scores, crossed
