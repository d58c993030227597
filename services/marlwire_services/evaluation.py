"""Scoring finished runs, alone and beside each other."""

import itertools
import statistics
from pathlib import Path
from typing import Any

from marlwire import tensors
from marlwire.seeds import derive
from marlwire.v1.runner_pb2 import Player
from marlwire_services import arena
from marlwire_services.experiment import loading
from marlwire_services.orchestrator import joint
from marlwire_services.orchestrator.team import Team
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
    scores: list[Row] = []
    crossed: list[Row] = []
    for runs in games:
        experiments = [loading.load(run.path / "experiment.yaml", changes) for run in runs]
        async with arena.opened(experiments[0], outside, tls_folder) as place:
            team = place.team
            players = {str(run.path): await _players(place, run) for run in runs}
            for experiment, (name, own) in zip(experiments, players.items(), strict=True):
                team.experiment = experiment
                scores.append({"run": name} | await _score(team, own))
            team.experiment = experiments[0]
            visited = [seat for seat in range(len(team.game.seats)) if seat not in place.outside]
            if len(runs) > 1 and visited:
                for guest, host in itertools.product(players, repeat=2):
                    score = await _cross_play(team, players[guest], players[host], visited)
                    crossed.append({"run": guest, "beside": host, "score": score})
    return scores, crossed


async def _players(place: arena.Arena, run: TrainedRun) -> list[Player]:
    return [
        place.outside[seat].player(0) if seat in place.outside else await place.player(run, seat)
        for seat in range(len(place.team.game.seats))
    ]


async def _score(team: Team, players: list[Player]) -> Row:
    """On the episodes of the run's last evaluation."""
    response = await joint.evaluate(team, players, derive(team.experiment.seed, "evaluate", "last"))
    means = tensors.decode(response.returns).mean(1, dtype=float)
    row = {"score": means.mean(), "interval": half_interval(means.tolist())}
    return row | dict(sorted(response.metrics.items()))


async def _cross_play(team: Team, guests: list[Player], hosts: list[Player], seats: list[int]) -> float:
    """A guest's return with hosts in all the other seats, averaged over `seats`."""
    returns = []
    for seat in seats:
        mixed = [*hosts[:seat], guests[seat], *hosts[seat + 1 :]]
        response = await joint.evaluate(team, mixed, derive(team.experiment.seed, "cross-play"))
        returns.append(tensors.decode(response.returns)[:, seat].mean(dtype=float))
    return statistics.fmean(returns)
