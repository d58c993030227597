"""Whether an experiment fits its game and agents, found out before the first round."""

from marlwire import spaces, transport
from marlwire.errors import BadInput, unknown
from marlwire.spec import GameSpec
from marlwire.v1.agent_pb2 import Description
from marlwire_services.experiment.settings import Experiment

HEADROOM = 0.9
"""The share of a message that observations may fill."""


def check_seats(named: list[str], game: GameSpec) -> None:
    for seat in named:
        if seat not in game.names:
            raise unknown("seat", seat, game.names)


def check_sizes(experiment: Experiment, game: GameSpec) -> None:
    """A round's experience travels in one message, and so does a frame."""
    frame = sum(array.nbytes for seat in game.seats for array in spaces.blank_view(seat, 1).arrays)
    loads = {"evaluation.episodes": (experiment.evaluation.episodes, frame)}
    if experiment.budget.rounds != 0:
        for name, part in (("play", experiment.play), ("rollout", experiment.rollout)):
            loads[f"{name}.episodes"] = (part.episodes, (part.steps + 1) * frame)
        if experiment.off_policy:
            loads["replay.updates"] = (experiment.replay.updates, 2 * experiment.learner.batch * frame)
    for setting, (count, each) in loads.items():
        if count > (most := int(HEADROOM * transport.MAX_MESSAGE_BYTES / each)):
            raise BadInput(
                f"{setting}={count} needs messages of {count * each / 2**20:,.0f} MiB on this game, and the "
                f"limit is {transport.MAX_MESSAGE_BYTES // 2**20:,} MiB; at most {most} fit"
            )


def check_memories(experiment: Experiment, game: GameSpec, agents: dict[int, Description]) -> None:
    if not experiment.off_policy or experiment.replay.targets == "models":
        return
    for index, description in agents.items():
        if description.memory_size:
            raise BadInput(
                f"{game.names[index]} is recurrent, so it cannot be asked about replayed steps; "
                "use PPO, or rollouts with replay.targets=models"
            )
