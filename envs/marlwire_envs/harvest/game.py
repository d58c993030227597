"""The rules, for a whole batch at once."""

import numpy as np
from gymnasium.spaces import Discrete, MultiDiscrete
from pydantic import BaseModel, ConfigDict, Field

from marlwire.data import Array, Frame, View
from marlwire.errors import BadInput
from marlwire.spec import GameSpec, Seat
from marlwire_envs import pictures
from marlwire_envs.game import Batch, Game
from marlwire_envs.harvest import orchard
from marlwire_envs.harvest.orchard import OUT, SIDE, TREES, UNSEEN
from marlwire_envs.harvest.picture import picture
from marlwire_envs.seeding import uniform

VIEW, ACTIONS = MultiDiscrete(np.full((SIDE, SIDE), 5), np.uint8), Discrete(8)
REGROWTH_STEPS = 16
TAGGED_STEPS = 9
DRAWS_PER_STEP = 1 + len(TREES)
TREE_PLACE = orchard.PLACE[:, TREES]

# A state. Views are taken before the step ends, so it also holds the poses and apples that they show.
TIME, POSE, BENCH, SHOWN_POSE = 0, slice(1, 3), slice(3, 5), slice(5, 7)
WAIT, SHOWN_APPLES = slice(7, 20), slice(20, 33)
STATE_SIZE = 33


class TimerOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    max_steps: int = Field(100, ge=1, le=10**9)


class Options(TimerOptions):
    regrowth: float = Field(0.02, ge=0, le=1)
    """An eaten apple's chance to return, per step and per apple within radius 2."""


class Harvest(Game):
    def __init__(self, options: TimerOptions) -> None:
        self.options = options
        seats = tuple(Seat(f"player_{i}", VIEW, ACTIONS) for i in range(2))
        self.spec = GameSpec(seats, saves_state=True, symmetric=True)

    def batch(self, size: int, held_out: bool) -> Batch:
        return HarvestBatch(self.options, size)


class HarvestBatch(Batch):
    """The batch is the last axis. BENCH counts the actions that a player has still to lose, and WAIT is 0
    where an apple stands. A saved state ends with the two halves of the seed."""

    def __init__(self, options: TimerOptions, size: int) -> None:
        self.options = options
        self.states = np.zeros((STATE_SIZE, size), np.intp)
        self.seeds = np.zeros(size, np.uint64)

    def reset(self, rows: Array, seeds: Array) -> Frame:
        self.seeds[rows] = seeds
        state = np.zeros((STATE_SIZE, len(rows)), np.intp)
        swapped = uniform(seeds, 1)[:, 0] < 0.5
        state[POSE] = state[SHOWN_POSE] = 4 * np.stack([swapped, ~swapped])
        state[SHOWN_APPLES] = 1
        return self._enter(rows, state)

    def save(self, rows: Array) -> Array:
        halves = np.divmod(self.seeds[rows], np.uint64(2**32))
        return np.column_stack([self.states[:, rows].T, *halves]).astype(np.float64)

    def restore(self, rows: Array, states: Array) -> Frame:
        ends = np.full(STATE_SIZE + 2, 2**32)
        ends[POSE] = ends[SHOWN_POSE] = len(orchard.MOVED)
        ends[TIME], ends[BENCH] = self.options.max_steps, TAGGED_STEPS + 1
        ends[WAIT], ends[SHOWN_APPLES] = REGROWTH_STEPS + 1, 2
        if states.shape[1] != len(ends) or not ((states >= 0) & (states < ends)).all():
            raise BadInput("that is not the state of an unfinished episode of this game")
        high, low = states[:, STATE_SIZE:].T.astype(np.uint64)
        self.seeds[rows] = high << np.uint64(32) | low
        return self._enter(rows, states[:, :STATE_SIZE].T.astype(np.intp))

    def step(self, rows: Array, actions: list[Array]) -> Frame:
        state, action = self.states.take(rows, axis=1), np.array(actions)
        state[TIME] += 1
        bench, wait = state[BENCH], state[WAIT]

        moved = orchard.MOVED[state[POSE], action]
        pose = np.where(moved[0] >> 2 == moved[1] >> 2, state[POSE], moved)
        cell = pose >> 2
        hit = (orchard.BEAM[pose, cell[::-1]] & (action == orchard.TAG))[::-1]
        if (duels := np.flatnonzero(hit[0] & hit[1])).size:
            quicker = self._draws(rows[duels], state[TIME, duels], 1)[0] < 0.5
            hit[quicker.astype(np.intp), duels] = False
        pose = np.where(hit, pose, orchard.TURNED[pose, action])
        state[SHOWN_POSE], state[SHOWN_APPLES] = pose, wait == 0

        if isinstance(self.options, Options):
            chance = self.options.regrowth * (orchard.NEIGHBOURS @ state[SHOWN_APPLES])
            wait *= self._draws(rows, state[TIME], DRAWS_PER_STEP)[1:] >= chance
        else:
            wait -= wait > 0
        eaten = (cell[:, None] == TREES[:, None]) & (wait == 0)
        wait[eaten[0] | eaten[1]] = REGROWTH_STEPS

        # The spawns are cells 0 and 1, and the first that is free is taken.
        cell = np.where(hit, OUT, np.where(bench == 1, cell[::-1] == 0, cell))
        state[POSE] = 4 * cell + (pose & 3)
        bench += TAGGED_STEPS * hit - (bench > 0)

        frame = self._enter(rows, state)
        frame.rewards[:] = eaten.any(1).T
        frame.metrics["tag_rate"] = (hit[0] | hit[1]).astype(np.float32)
        frame.metrics["apples_standing"] = (wait == 0).sum(0, np.float32)
        return frame

    def draw(self, rows: Array) -> Array:
        return pictures.stacked(
            picture(state[SHOWN_POSE], state[SHOWN_APPLES], state[BENCH] == TAGGED_STEPS)
            for state in self.states.T[rows]
        )

    def _draws(self, rows: Array, time: Array, count: int) -> Array:
        return uniform(self.seeds[rows], count, time * DRAWS_PER_STEP).T

    def _enter(self, rows: Array, state: Array) -> Frame:
        self.states[:, rows] = state
        pose = state[SHOWN_POSE]
        cell = pose >> 2
        seen = orchard.BACKDROP.take(pose, axis=0)
        flat, starts = seen.reshape(-1), np.arange(0, seen.size, UNSEEN + 1).reshape(2, -1)
        flat[starts[..., None] + TREE_PLACE.take(pose, axis=0)] = orchard.APPLE * state[SHOWN_APPLES].T
        flat[starts + orchard.PLACE[pose, cell[::-1]]] = orchard.OTHER
        flat[starts + orchard.PLACE[pose, cell]] = orchard.SELF
        views = np.ascontiguousarray(seen[..., :UNSEEN]).reshape(2, -1, SIDE, SIDE)
        return Frame(
            views=[View([view]) for view in views],
            active=np.repeat((state[TIME] < self.options.max_steps)[:, None], 2, axis=1),
            rewards=np.zeros((len(rows), 2), np.float32),
            terminated=np.zeros((len(rows), 2), bool),
        )
