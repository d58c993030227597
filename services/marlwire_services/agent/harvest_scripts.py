"""Rules for the categorical Harvest games, which act on the current view alone."""

import numpy as np

from marlwire.agent import Agent, Query, Setup
from marlwire.data import Answer, Array
from marlwire.errors import BadInput
from marlwire_envs.harvest import ACTIONS, VIEW, orchard
from marlwire_services.agent.drawing import drawn

AHEAD, ACROSS = orchard.OFFSETS.real.ravel(), orchard.OFFSETS.imag.ravel()
DISTANCE = abs(AHEAD) + abs(ACROSS)
IN_BEAM = (AHEAD == 1) & (abs(ACROSS) <= 1)
NEAR = orchard.neighbours(orchard.OFFSETS.ravel()) - np.eye(len(AHEAD))
SIDESTEP = np.where(ACROSS > 0, orchard.RIGHT, orchard.LEFT)
TOWARDS = np.where(abs(ACROSS) > AHEAD, SIDESTEP, orchard.FORWARD)
STEPS = {
    orchard.FORWARD: (AHEAD == 1) & (ACROSS == 0),
    orchard.RIGHT: (AHEAD == 0) & (ACROSS == 1),
    orchard.LEFT: (AHEAD == 0) & (ACROSS == -1),
}


class Gather(Agent):
    """Walks to the nearest apple in view. With none, it heads for the middle and looks around there."""

    def configure(self, setup: Setup) -> None:
        if (setup.seat.observation_space, setup.seat.action_space) != (VIEW, ACTIONS):
            raise BadInput(f"the script {self.name.lower()!r} needs harvest or harvest-timer")

    def act(self, query: Query) -> Answer:
        return drawn(self.chances(query.observations.reshape(len(query), -1)), query)

    def wanted(self, apples: Array) -> Array:
        return apples

    def chances(self, cells: Array) -> Array:
        """[rows, actions], from flattened views. It draws lots even when asked for its best, or two players
        who want one cell would block each other for ever."""
        apples = cells == orchard.APPLE
        wanted = self.wanted(apples)
        nearest = np.where(wanted, DISTANCE, np.inf).argmin(1)
        # The middle is 5 or 6 cells from a wall, so there is room ahead only if no wall is within 5.
        room = ~(cells[:, (ACROSS == 0) & (AHEAD <= 5)] == orchard.WALL).any(1)
        actions = np.where(
            wanted.any(1), TOWARDS[nearest], np.where(room, orchard.FORWARD, orchard.TURN_RIGHT)
        )
        avoided = (apples & ~wanted) | (cells == orchard.OTHER)
        for step, place in STEPS.items():
            actions[(actions == step) & avoided[:, place][:, 0]] = orchard.TURN_RIGHT
        options = np.eye(int(ACTIONS.n))
        hesitation = 0.25 * (cells[:, DISTANCE <= 2] == orchard.OTHER).any(1, keepdims=True)
        chances: Array = (1 - hesitation) * options[actions] + hesitation * options[orchard.IDLE]
        return chances


class Tagger(Gather):
    """Also tags whenever the other player is in the beam."""

    def chances(self, cells: Array) -> Array:
        aimed = (cells[:, IN_BEAM] == orchard.OTHER).any(1, keepdims=True)
        return np.where(aimed, np.eye(int(ACTIONS.n))[orchard.TAG], super().chances(cells))


class Sustainable(Gather):
    """Takes only an apple that has at least `spare` others in view within radius 2, and steps on no other."""

    def __init__(self, spare: float = 3) -> None:
        self.spare = spare

    def wanted(self, apples: Array) -> Array:
        wanted: Array = apples & (apples @ NEAR >= self.spare)
        return wanted
