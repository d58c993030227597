"""Any PettingZoo parallel game as a batched Game: one copy of it per row."""

from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from marlwire import spaces
from marlwire.data import Array, Frame
from marlwire.errors import BadInput, MarlwireError
from marlwire.plugins import describe
from marlwire.spec import GameSpec, Seat
from marlwire_envs.game import Batch, Game
from marlwire_envs.global_random import global_generators, seed_globals
from marlwire_envs.zoo_camera import Camera, rendering
from marlwire_envs.zoo_factory import Factory
from marlwire_envs.zoo_views import MASK, Fault, ViewWriter, observes_mask

# Fits a C int, and is prime, so that a seed's high bits count.
SEED_LIMIT = 2**31 - 1
REWARD_LIMIT = float(np.finfo(np.float32).max)
PARALLEL_API = ("possible_agents", "observation_space", "action_space", "reset", "step", "close")


def open_game(reference: str, arguments: dict[str, Any]) -> Game:
    """The game that `module`, `module:factory` or `FILE.py:factory` makes from keyword `arguments`."""
    with global_generators():
        seed_globals(0)  # for what a module draws as it is imported
        factory = Factory(reference, arguments)
        made = _create(factory)
        if isinstance(made, Game):
            return made
        if absent := [name for name in PARALLEL_API if not hasattr(made, name)]:
            kind = type(made).__name__
            raise BadInput(f"{reference} gave a {kind} with no {absent[0]}, not a PettingZoo ParallelEnv")
        try:
            with closing(made):
                return PettingZooGame(factory, made)
        except BadInput as error:
            raise BadInput(f"{reference}: {error}") from error
        except Exception as error:
            raise BadInput(f"cannot open {reference}: {describe(error)}") from error


def _create(factory: Factory) -> Any:
    seed_globals(0)  # a map drawn in the constructor is the same in every copy
    return factory()


class PettingZooGame(Game):
    def __init__(self, factory: Factory, sample: Any) -> None:
        """`sample` is a copy of the game to read the seats from."""
        self.factory, self.rendering = factory, rendering(factory, sample)
        _, infos = sample.reset(seed=0)
        self.agents = list(sample.possible_agents)
        if not self.agents or len(set(map(str, self.agents))) < len(self.agents):
            raise BadInput(f"possible_agents must hold one or more distinct names, not {self.agents}")
        hinted = {agent for agent in self.agents if MASK in (infos.get(agent) or {})}
        if hinted:  # those who join later will probably bring masks too
            hinted |= set(self.agents) - set(sample.agents)
        self.spec = GameSpec(tuple(_seat(sample, agent, agent in hinted) for agent in self.agents))
        self.writers = [ViewWriter(seat) for seat in self.spec.seats]

    def batch(self, size: int, held_out: bool) -> Batch:
        return PettingZooBatch(self)


def _seat(env: Any, agent: Any, mask_in_info: bool) -> Seat:
    observations, actions = env.observation_space(agent), env.action_space(agent)
    if not isinstance(actions, spaces.LEAF_TYPES):
        raise BadInput(
            f"{agent}'s action space is a {type(actions).__name__}; "
            "use Box, Discrete, MultiDiscrete or MultiBinary"
        )
    masked = bool(spaces.choices(actions)) and (mask_in_info or observes_mask(observations))
    return Seat(str(agent), observations, actions, masked)


@dataclass
class Episode:
    env: Any
    seed: int
    step: int = 0
    acting: list[int] = field(default_factory=list)
    """The seats that act next."""
    observations: dict[Any, Any] = field(default_factory=dict)
    """Each agent's newest, which stands in if the game gives none as the agent leaves."""
    camera: Camera | None = None

    def stop_drawing(self) -> None:
        if self.camera:
            self.camera.close()

    def __str__(self) -> str:
        reduced = f" ({self.seed % SEED_LIMIT} to the game)" if self.seed >= SEED_LIMIT else ""
        return f"episode with seed {self.seed}{reduced}, " + (f"step {self.step}" if self.step else "reset")


class PettingZooBatch(Batch):
    def __init__(self, game: PettingZooGame) -> None:
        self.game = game
        self.episodes: dict[int, Episode] = {}

    def reset(self, rows: Array, seeds: Array) -> Frame:
        with global_generators():
            for row, seed in zip(rows.tolist(), seeds.tolist(), strict=True):
                env = self.episodes[row].env if row in self.episodes else self._new_env()
                if row in self.episodes:
                    self.episodes[row].stop_drawing()
                self.episodes[row] = Episode(env, seed)
            return self._advance(rows, None)

    def step(self, rows: Array, actions: list[Array]) -> Frame:
        choices = []
        for seat, array in zip(self.game.spec.seats, actions, strict=True):
            copy = array.astype(seat.action_space.dtype)  # games may write to their actions
            scalar = isinstance(seat.action_space, Discrete)
            choices.append(list(copy) if scalar else [copy[i, ...] for i in range(len(copy))])
        with global_generators():
            return self._advance(rows, choices)

    def draw(self, rows: Array) -> Array | None:
        """Only an episode that is first drawn at its reset has pictures."""
        episodes = [self.episodes[row] for row in rows.tolist()]
        with global_generators():
            for episode in episodes:
                if self.game.rendering and not episode.step and not episode.camera:
                    episode.camera = Camera(self.game.rendering, episode.seed, episode.seed % SEED_LIMIT)
        shots = [e.camera.picture for e in episodes if e.camera and e.camera.picture is not None]
        complete = len(shots) == len(rows) and len({shot.shape for shot in shots}) == 1
        return np.stack(shots) if complete else None

    def close(self) -> None:
        with ExitStack() as stack:
            while self.episodes:
                _, episode = self.episodes.popitem()
                episode.stop_drawing()
                stack.callback(episode.env.close)

    def _new_env(self) -> Any:
        env = _create(self.game.factory)
        if any(env is episode.env for episode in self.episodes.values()):
            raise BadInput(f"{self.game.factory.reference} must make a new game each time it is called")
        return env

    def _advance(self, rows: Array, actions: list[list[Any]] | None) -> Frame:
        episodes = [self.episodes[row] for row in rows.tolist()]
        shape = len(rows), len(self.game.agents)
        frame = Frame(
            views=[spaces.blank_view(seat, len(rows)) for seat in self.game.spec.seats],
            active=np.zeros(shape, bool),
            rewards=np.zeros(shape, np.float32),
            terminated=np.zeros(shape, bool),
        )
        row = 0
        try:
            for row, episode in enumerate(episodes):
                self._play(episode, actions, frame, row)
            for writer, view, active in zip(self.game.writers, frame.views, frame.active.T, strict=True):
                writer.finish(view, active)
        except Exception as error:
            row, cause = (error.row, str(error)) if isinstance(error, Fault) else (row, describe(error))
            raise MarlwireError(f"{self.game.factory.reference}, {episodes[row]}: {cause}") from error
        return frame

    def _play(self, episode: Episode, actions: list[list[Any]] | None, frame: Frame, row: int) -> None:
        """Reset or step one episode, and fill in its row of the frame."""
        agents, env, acted = self.game.agents, episode.env, episode.acting
        episode.step += actions is not None
        moves = {} if actions is None else {agents[seat]: actions[seat][row] for seat in acted}
        if episode.camera:
            episode.camera.follow(episode.step, moves)
        seed_globals(episode.seed, episode.step)
        if actions is None:
            observations, infos = env.reset(seed=episode.seed % SEED_LIMIT)
            rewards, terminations, truncations = {}, {}, {}
        else:
            observations, rewards, terminations, truncations, infos = env.step(moves)
        # Not every game takes those who have ended out of `agents`.
        live = {agent for agent in env.agents if not (terminations.get(agent) or truncations.get(agent))}
        episode.acting = [seat for seat, agent in enumerate(agents) if agent in live]
        if len(episode.acting) < len(live):
            raise Fault(row, f"{live.difference(agents).pop()} is not in possible_agents")
        if not live and not acted:
            raise Fault(row, "the game has no agents")
        episode.observations.update(observations)
        for seat in acted:
            agent = agents[seat]
            reward = np.asarray(rewards.get(agent, 0), float)
            if reward.size != 1 or not abs(reward.item()) <= REWARD_LIMIT:
                raise Fault(row, f"{agent}'s reward is {reward.tolist()}, not a finite number")
            frame.rewards[row, seat] = reward.item()
            if agent not in live:
                frame.terminated[row, seat] = terminations.get(agent) or not truncations.get(agent)
        for seat in {*acted, *episode.acting}:
            agent = agents[seat]
            if agent in live:
                frame.active[row, seat] = True
                if agent not in observations:
                    raise Fault(row, f"{agent} is in agents but has no observation")
            self.game.writers[seat].write(
                frame.views[seat], row, episode.observations[agent], infos.get(agent)
            )
