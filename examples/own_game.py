"""Two friends in a long street want to meet at a cafe. Each knows only where they and the cafe are.

marlwire run dapm --env examples/own_game.py:make --set env_args.length=9
"""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from pettingzoo import ParallelEnv

PerAgent = dict[str, Any]


class Rendezvous(ParallelEnv):  # type: ignore[misc]
    def __init__(self, length: int, max_steps: int) -> None:
        self.metadata = {"name": "rendezvous"}
        self.possible_agents = ["friend_0", "friend_1"]
        self.length, self.max_steps = length, max_steps
        self.observation_spaces = {agent: Box(0, 1, (2,)) for agent in self.possible_agents}
        self.action_spaces = {agent: Discrete(3) for agent in self.possible_agents}  # left, wait, right

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[PerAgent, PerAgent]:
        rng = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self.cafe = rng.integers(self.length)
        self.places = {agent: int(rng.integers(self.length)) for agent in self.agents}
        self.steps = 0
        return self.observe(), {agent: {} for agent in self.agents}

    def step(self, actions: PerAgent) -> tuple[PerAgent, ...]:
        for agent, action in actions.items():
            self.places[agent] = min(max(self.places[agent] + action - 1, 0), self.length - 1)
        self.steps += 1
        distance = sum(abs(place - self.cafe) for place in self.places.values())
        met, late = distance == 0, self.steps == self.max_steps

        rewards = dict.fromkeys(self.agents, 1.0 if met else -distance / self.length)
        terminations = dict.fromkeys(self.agents, met)  # the game is over
        truncations = dict.fromkeys(self.agents, late)  # only the clock ran out
        infos: PerAgent = {agent: {} for agent in self.agents}
        if met or late:
            self.agents = []
        return self.observe(), rewards, terminations, truncations, infos

    def observe(self) -> PerAgent:
        return {
            agent: np.array([place, self.cafe], np.float32) / self.length
            for agent, place in self.places.items()
        }


def make(length: int = 7, max_steps: int = 15) -> Rendezvous:
    return Rendezvous(length, max_steps)
