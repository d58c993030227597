"""A Melting Pot substrate as a batched Game: one copy of it per row."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete
from pydantic import BaseModel, ConfigDict, Field

from marlwire.data import Array, Frame, View
from marlwire.errors import BadInput, unknown, validated
from marlwire.spec import GameSpec, Seat
from marlwire_envs import pictures
from marlwire_envs.game import Batch, Game
from marlwire_envs.meltingpot.substrate import Substrate
from marlwire_envs.seeding import uniform

NAMED: dict[str, tuple[str, dict[str, Any]]] = {
    "harvest-rgb": ("commons_harvest__open", {"players": 2, "max_steps": 500, "observations": ["RGB"]}),
    "scissors": ("running_with_scissors_in_the_matrix__one_shot", {"observations": ["RGB", "INVENTORY"]}),
}


class Options(BaseModel):
    """None leaves a setting as the substrate has it."""

    model_config = ConfigDict(extra="forbid")

    players: int | None = Field(None, ge=1, le=64)
    sprite_size: int = Field(1, ge=1, le=16)
    max_steps: int | None = Field(None, ge=1)
    observations: list[str] | None = Field(None, min_length=1)


class MeltingPot(Game):
    """`name` is one of NAMED, or `meltingpot:SUBSTRATE`."""

    def __init__(self, name: str, given: dict[str, Any]) -> None:
        title, defaults = NAMED.get(name, (name.removeprefix("meltingpot:"), {}))
        options = validated(Options, defaults | given, "env_args.")
        try:
            self.substrate = Substrate(title, options.players, options.sprite_size, name == "harvest-rgb")
            sample = self.substrate.start(0, 0)
        except (AssertionError, IndexError, KeyError, RuntimeError, ValueError) as error:
            if options.players is None:
                raise
            raise BadInput(f"env_args.players: {title} has no map for {options.players} players") from error
        players, action_set = self.substrate.players, self.substrate.action_set
        self.max_steps = min(options.max_steps or self.substrate.step_limit, self.substrate.step_limit)

        # The engine takes every player's controls at once, such as "2.turn".
        owners, controls = zip(*(name.split(".") for name in sample.action_discrete_names()), strict=True)
        self.owners = np.array(owners, np.intp) - 1
        self.controls = np.array([[action[name] for name in controls] for action in action_set], np.int32)
        self.observations = self._chosen(options.observations)
        views = [self._space(sample, seat) for seat in range(players)]
        seats = tuple(Seat(f"player_{i}", view, Discrete(len(action_set))) for i, view in enumerate(views))
        self.spec = GameSpec(seats, symmetric=name in NAMED and players == 2)

    def _chosen(self, names: list[str] | None) -> list[str]:
        """Sorted, as a Dict space's keys are."""
        offered = self.substrate.observations
        wanted = sorted({name.upper() for name in names or offered})
        for name in wanted:
            if name not in offered:
                raise unknown("observation", name, offered)
        return wanted

    def _space(self, sample: Any, seat: int) -> Box | Dict:
        boxes = {}
        for name in self.observations:
            shape = np.shape(sample.observation(f"{seat + 1}.{name}"))
            boxes[name] = Box(0, 255, shape, np.uint8) if name == "RGB" else Box(-np.inf, np.inf, shape)
        return Dict(dict(boxes)) if len(boxes) > 1 else boxes.popitem()[1]

    def batch(self, size: int, held_out: bool) -> Batch:
        return MeltingPotBatch(self, size)


class MeltingPotBatch(Batch):
    def __init__(self, game: MeltingPot, size: int) -> None:
        self.game = game
        self.labs: dict[int, Any] = {}
        self.time = np.zeros(size, np.int64)

    def reset(self, rows: Array, seeds: Array) -> Frame:
        for row, pair in zip(rows.tolist(), (uniform(seeds, 2) * 2**31).astype(int).tolist(), strict=True):
            self.labs[row] = self.game.substrate.start(*pair)
        self.time[rows] = 0
        return self._frame(rows, np.ones(len(rows), bool))

    def step(self, rows: Array, actions: list[Array]) -> Frame:
        game = self.game
        chosen = np.stack(actions, axis=1).take(game.owners, axis=1)
        running = np.zeros(len(rows), bool)
        for i, controls in enumerate(game.controls[chosen, np.arange(len(game.owners))]):
            lab = self.labs[rows[i]]
            lab.act_discrete(controls)
            status, _ = lab.advance()
            running[i] = status == status.RUNNING
        self.time[rows] += 1
        frame = self._frame(rows, running & (self.time[rows] < game.max_steps))
        frame.terminated[~running & (self.time[rows] < game.substrate.step_limit)] = True
        for seat, rewards in enumerate(frame.rewards.T):
            rewards[:] = self._observe(rows, f"{seat + 1}.REWARD")
        return frame

    def draw(self, rows: Array) -> Array:
        return pictures.fitted(self._observe(rows, "WORLD.RGB"))

    def close(self) -> None:
        self.labs.clear()

    def _observe(self, rows: Array, name: str) -> Array:
        kind = np.uint8 if name.endswith("RGB") else np.float32
        return np.array([self.labs[row].observation(name) for row in rows.tolist()], kind)

    def _frame(self, rows: Array, live: Array) -> Frame:
        players, names = self.game.substrate.players, self.game.observations
        return Frame(
            views=[View([self._observe(rows, f"{i + 1}.{name}") for name in names]) for i in range(players)],
            active=np.repeat(live[:, None], players, axis=1),
            rewards=np.zeros((len(rows), players), np.float32),
            terminated=np.zeros((len(rows), players), bool),
        )
