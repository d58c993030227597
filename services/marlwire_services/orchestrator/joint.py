"""Whole joint episodes at the hub, with real policies in the real game: payoffs and evaluations."""

from collections.abc import Mapping, Sequence

import numpy as np

from marlwire import tensors
from marlwire.data import Array
from marlwire.seeds import derive
from marlwire.v1 import runner_pb2 as pb
from marlwire.v1.meter_pb2 import Endpoint
from marlwire_services.games.empirical import Profile
from marlwire_services.orchestrator.team import Team

MAX_PICTURES = 300


async def simulate(
    team: Team,
    members: Sequence[Mapping[int, pb.Member]],
    profiles: list[Profile],
    episodes: int,
    seed: int,
    recipients: dict[int, Endpoint] | None = None,
) -> Array:
    """Returns [profiles, episodes, seats]. Many cells share a batch, since rows are cheaper than calls."""
    evaluation, picks = team.experiment.evaluation, np.repeat(profiles, episodes, axis=0)
    returns = [np.zeros((0, len(members)))]
    for start in range(0, len(picks), evaluation.episodes):
        rows = picks[start : start + evaluation.episodes]
        order = pb.PlayRequest(
            players=[
                pb.Player(members=[seat[id] for id in sorted(set(ids))], picks=ids)
                for seat, ids in zip(members, rows.T.tolist(), strict=True)
            ],
            purpose="payoff",
            episodes=len(rows),
            steps=evaluation.max_steps,
            start=pb.START_RESET,
            seed=derive(seed, start),
            greedy=evaluation.greedy,
            recipients=recipients,
        )
        returns.append(tensors.decode((await team.hub.call("Play", order, "control")).returns))
    return np.concatenate(returns).reshape(len(profiles), episodes, len(members))


async def evaluate(team: Team, players: list[pb.Player], seed: int, film: bool = False) -> pb.PlayResponse:
    """Held-out episodes, from which nothing learns."""
    evaluation = team.experiment.evaluation
    order = pb.PlayRequest(
        players=players,
        purpose="evaluate",
        episodes=1 if film else evaluation.episodes,
        steps=min(evaluation.max_steps, MAX_PICTURES) if film else evaluation.max_steps,
        start=pb.START_RESET,
        seed=seed,
        greedy=evaluation.greedy,
        film=film,
    )
    response: pb.PlayResponse = await team.hub.call("Play", order, "evaluate")
    return response
