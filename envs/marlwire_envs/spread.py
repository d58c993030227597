"""Cooperative navigation, with the rules of `mpe2.simple_spread_v4`, for a whole batch at once."""

from itertools import cycle

import numpy as np
from gymnasium.spaces import Box, Discrete
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field

from marlwire.data import Array, Frame, View
from marlwire.errors import BadInput
from marlwire.spec import Entities, GameSpec, Seat
from marlwire_envs import pictures
from marlwire_envs.game import Batch, Game
from marlwire_envs.seeding import uniform

# Points in the plane are complex numbers.
THRUST = 5.0 * np.array([0, -1, 1, -1j, 1j])
DT = 0.1
DAMPING = 0.25
DIAMETER = 0.3
CONTACT_FORCE = 100.0
CONTACT_MARGIN = 0.001


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    agents: int = Field(3, ge=2, le=256)
    local_ratio: float = Field(0.5, ge=0, le=1)
    max_cycles: int = Field(25, ge=1)


class Spread(Game):
    def __init__(self, options: Options) -> None:
        self.options = options
        n = options.agents
        entities = (Entities(4, n, 2), Entities(4 + 2 * n, n - 1, 2, partners=True))
        space = Box(-np.inf, np.inf, (6 * n,), np.float32)
        seats = tuple(Seat(f"agent_{i}", space, Discrete(5), entities=entities) for i in range(n))
        self.spec = GameSpec(seats, saves_state=True)

    def batch(self, size: int, held_out: bool) -> Batch:
        return SpreadBatch(self.options, size)


class SpreadBatch(Batch):
    """A saved state is the agents' positions, their velocities, the landmarks, and the step count."""

    def __init__(self, options: Options, size: int) -> None:
        self.options = options
        n = options.agents
        self.others = np.array([[j for j in range(n) if j != i] for i in range(n)])
        # The batch is the last axis, so that NumPy's inner loops are the long ones.
        self.points = np.zeros((3, n, size), np.complex128)
        self.time = np.zeros(size, np.int64)

    def reset(self, rows: Array, seeds: Array) -> Frame:
        n = self.options.agents
        agents, landmarks = np.split(2 * uniform(seeds, 4 * n) - 1, 2, axis=1)
        at_rest, time = np.zeros_like(agents), np.zeros((len(rows), 1))
        return self.restore(rows, np.hstack([agents, at_rest, landmarks, time]))

    def save(self, rows: Array) -> Array:
        points = np.ascontiguousarray(self.points[..., rows].reshape(-1, len(rows)).T)
        return np.column_stack([points.view(np.float64), self.time[rows]])

    def restore(self, rows: Array, states: Array) -> Frame:
        n = self.options.agents
        if states.shape[1] != 6 * n + 1:
            raise BadInput(f"a state of this game has {6 * n + 1} numbers, not {states.shape[1]}")
        points = np.ascontiguousarray(states[:, :-1]).view(np.complex128).T.reshape(3, n, -1)
        return self._enter(rows, points, states[:, -1].astype(np.int64), scored=False)

    def step(self, rows: Array, actions: list[Array]) -> Frame:
        position, velocity, _ = points = self.points.take(rows, axis=2)
        away = position[:, None] - position[self.others]
        distance = np.maximum(np.abs(away), 1e-12)
        overlap = CONTACT_MARGIN * np.logaddexp(0, (DIAMETER - distance) / CONTACT_MARGIN)
        force = THRUST[np.stack(actions)] + (away * (CONTACT_FORCE * overlap / distance)).sum(1)
        position += DT * velocity
        velocity *= 1 - DAMPING
        velocity += DT * force
        return self._enter(rows, points, self.time[rows] + 1, scored=True)

    def draw(self, rows: Array) -> Array:
        return pictures.stacked(_picture(*self.points[::2, :, row]) for row in rows)

    def _enter(self, rows: Array, points: Array, time: Array, scored: bool) -> Frame:
        self.points[..., rows], self.time[rows] = points, time
        n, ratio = self.options.agents, self.options.local_ratio
        position, velocity, landmarks = points
        to_landmarks = landmarks - position[:, None]
        to_others = position[self.others] - position[:, None]
        seen = np.zeros((n, len(rows), 3 * n), np.complex64)
        parts = np.concatenate([velocity[:, None], position[:, None], to_landmarks, to_others], axis=1)
        seen[..., : 2 * n + 1] = parts.transpose(0, 2, 1)
        frame = Frame(
            views=[View([observation]) for observation in seen.view(np.float32)],
            active=np.repeat((time < self.options.max_cycles)[:, None], n, axis=1),
            rewards=np.zeros((len(rows), n), np.float32),
            terminated=np.zeros((len(rows), n), bool),
        )
        if scored:
            collisions = (np.abs(to_others) < DIAMETER).sum(1)
            uncovered = np.abs(to_landmarks).min(0).sum(0)
            frame.rewards[:] = -((1 - ratio) * uncovered + ratio * collisions).T
            frame.metrics["collision_rate"] = collisions.any(0).astype(np.float32)
        return frame


def _picture(agents: Array, landmarks: Array) -> Image.Image:
    """Agents are discs to scale and landmarks are dots. The view widens when an agent strays."""
    image, pen = pictures.canvas()
    scale = pictures.SIDE / 2 / max(1.5, np.abs([agents.real, agents.imag]).max() + DIAMETER / 2)

    def pixel(point: complex) -> tuple[float, float]:
        return pictures.SIDE / 2 + scale * point.real, pictures.SIDE / 2 - scale * point.imag

    for agent, colour in zip(agents, cycle(pictures.SEATS)):
        pen.circle(pixel(agent), scale * DIAMETER / 2, colour)
    for landmark in landmarks:
        pen.circle(pixel(landmark), 4, pictures.INK)
    return image
