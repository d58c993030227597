"""The pure strategies of `scissors`, which act on the current view alone."""

import numpy as np
from gymnasium.spaces import Dict

from marlwire.agent import Agent, Query, Setup
from marlwire.data import Answer, Array
from marlwire.errors import BadInput
from marlwire_services.agent.drawing import drawn

SHAPES = {"INVENTORY": (3,), "RGB": (5, 5, 3)}
RESOURCES = ((255, 227, 11), (109, 42, 255), (42, 188, 255))
WALL, READY_OPPONENT = (95, 95, 95), (176, 90, 47)
IDLE, FORWARD, BACK, LEFT, RIGHT, TURN_LEFT, TURN_RIGHT, FIRE = np.eye(8)
WANDER = 0.75 * FORWARD + 0.25 * (LEFT + RIGHT + TURN_LEFT + TURN_RIGHT) / 4
AHEAD, ACROSS = np.mgrid[3:-2:-1, -2:3]
IN_BEAM = (AHEAD >= 0) & (abs(ACROSS) <= 1) & (AHEAD + abs(ACROSS) <= 3)
STEPS = ((FORWARD, 1, 0), (LEFT, 0, -1), (RIGHT, 0, 1))
COMMITTED = 3
"""Of its resource, counting the one that every inventory starts with."""


class Collector(Agent):
    """Gathers one resource and steps on no other. Once committed, it fires at an opponent in its beam."""

    resource: int

    def configure(self, setup: Setup) -> None:
        space = setup.seat.observation_space
        if not isinstance(space, Dict) or {name: part.shape for name, part in space.items()} != SHAPES:
            raise BadInput(f"the script {self.name.lower()!r} needs scissors, with its default options")

    def act(self, query: Query) -> Answer:
        return drawn(self.chances(query.observations["RGB"], query.observations["INVENTORY"]), query)

    def chances(self, pictures: Array, inventories: Array) -> Array:
        def cells(colour: tuple[int, int, int]) -> Array:
            same: Array = (pictures == colour).all(-1)
            return same

        wanted = cells(RESOURCES[self.resource])
        avoided = np.any([cells(colour) for colour in (WALL, *RESOURCES)], 0) & ~wanted
        chances = np.tile(WANDER, (len(pictures), 1))
        for step, side in ((LEFT, ACROSS < 0), (RIGHT, ACROSS > 0)):
            rows = wanted[:, side].any(1)
            chances[rows] = 0.3 * chances[rows] + 0.7 * step
        chances[wanted[:, (ACROSS == 0) & (AHEAD > 0)].any(1)] = FORWARD
        for step, ahead, across in STEPS:
            blocked = avoided[:, (ahead == AHEAD) & (across == ACROSS)]
            chances += blocked * (chances @ step)[:, None] * ((TURN_LEFT + TURN_RIGHT) / 2 - step)
        aimed = cells(READY_OPPONENT)[:, IN_BEAM].any(1)
        chances[aimed & (inventories[:, self.resource] >= COMMITTED)] = FIRE
        return chances


class Rock(Collector):
    resource = 0


class Paper(Collector):
    resource = 1


class Scissors(Collector):
    resource = 2
