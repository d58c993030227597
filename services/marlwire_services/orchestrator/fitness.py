"""Whether an experiment fits its game and agents, found out before the first round."""

import contextlib
from collections.abc import Iterable, Iterator

from gymnasium.spaces import Discrete

from marlwire import spaces, transport
from marlwire.errors import BadInput, CallFailed, unknown
from marlwire.spec import GameSpec
from marlwire_services.experiment.settings import MEASURED_BATCHES, Experiment
from marlwire_services.orchestrator.seated import Seated
from marlwire_services.topology import HUB, Service, site_of

HEADROOM = 0.9
"""The share of a message that observations may fill."""


@contextlib.contextmanager
def admitting() -> Iterator[None]:
    """An outside agent that cannot even be seated is bad input, not a service to be recovered."""
    try:
        yield
    except CallFailed as error:
        raise BadInput(str(error)) from error


def check_seats(named: list[str], game: GameSpec) -> None:
    for seat in named:
        if seat not in game.names:
            raise unknown("seat", seat, game.names)


def check_services(named: Iterable[str], services: list[Service]) -> None:
    """Only a world, or a model, can be someone else's by its name; an agent goes by its seat."""
    valid = [service.name for service in services if service.role not in ("agent", "runner")]
    for name in named:
        if name not in valid:
            raise unknown("service", name, valid)


def check_game(experiment: Experiment, game: GameSpec) -> None:
    experiment.link.check_sites([HUB, *map(site_of, game.names)])
    if experiment.planning.search and not all(isinstance(s.action_space, Discrete) for s in game.seats):
        raise BadInput("planning.search compares single choices, so it needs Discrete actions")
    _check_sizes(experiment, game)


def _check_sizes(experiment: Experiment, game: GameSpec) -> None:
    """A round's experience travels in one message, and so does a frame."""
    frame = sum(array.nbytes for seat in game.seats for array in spaces.blank_view(seat, 1).arrays)
    loads = {"evaluation.episodes": (experiment.evaluation.episodes, frame)}
    if experiment.budget.rounds != 0:
        for name, part in (("play", experiment.play), ("rollout", experiment.rollout)):
            loads[f"{name}.episodes"] = (part.episodes, (part.steps + 1) * frame)
        if experiment.world_model.updates:
            planning, model = experiment.planning, experiment.world_model
            loads["planning.episodes"] = (planning.episodes, (2 * planning.steps + planning.history) * frame)
            loads["world_model.batch"] = (model.batch, (model.steps + 1) * MEASURED_BATCHES * frame)
        if experiment.off_policy:
            loads["replay.updates"] = (experiment.replay.updates, 2 * experiment.learner.batch * frame)
    for setting, (count, each) in loads.items():
        if count > (most := int(HEADROOM * transport.MAX_MESSAGE_BYTES / each)):
            raise BadInput(
                f"{setting}={count} needs messages of {count * each / 2**20:,.0f} MiB on this game, and the "
                f"limit is {transport.MAX_MESSAGE_BYTES // 2**20:,} MiB; at most {most} fit"
            )


def check_memory(experiment: Experiment, agent: Seated) -> None:
    if experiment.off_policy and experiment.replay.targets == "agents" and agent.description.memory_size:
        raise BadInput(
            f"{agent.client.seat.name} is recurrent, so it cannot be asked about replayed steps; "
            "use PPO, or rollouts with replay.targets=models"
        )
