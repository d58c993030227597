"""Small PettingZoo games, each with one awkward feature. Launch one as `tests/games.py:leaver`."""

import os
from typing import ClassVar

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple
from pettingzoo import AECEnv, ParallelEnv


class Small(ParallelEnv):
    """Everyone sees the step count and earns 1 a step. A move out of turn or out of its space raises."""

    metadata: ClassVar = {"name": "small"}

    def __init__(self, agents=2, length=5, sees=None, does=None):
        self.possible_agents = [f"agent_{i}" for i in range(agents)]
        self.length = length
        self.sees = dict.fromkeys(self.possible_agents, Box(0, length, (1,)) if sees is None else sees)
        self.does = dict.fromkeys(self.possible_agents, Discrete(2) if does is None else does)

    def observation_space(self, agent):
        return self.sees[agent]

    def action_space(self, agent):
        return self.does[agent]

    def observe(self, agent):
        return np.array([self.time], np.float32)

    def info(self, agent):
        return {}

    def reward(self, agent, actions):
        return 1.0

    def terminates(self, agent):
        return False

    def first_step(self, agent):
        return 0

    def reset(self, seed=None, options=None):
        self.rng, self.time = np.random.default_rng(seed), 0
        self.agents = [agent for agent in self.possible_agents if self.first_step(agent) == 0]
        self.seen = {agent: self.observe(agent) for agent in self.agents}
        return self.seen, {agent: self.info(agent) for agent in self.agents}

    def step(self, actions):
        if set(actions) != set(self.agents):
            raise ValueError(f"actions for {list(actions)}, but the agents are {self.agents}")
        for agent, action in actions.items():
            if action.dtype != self.does[agent].dtype or action not in self.does[agent]:
                raise ValueError(f"{action!r} is not in {self.does[agent]}")
        self.time += 1
        present = self.agents + [a for a in self.possible_agents if self.first_step(a) == self.time]
        rewards = {agent: self.reward(agent, actions) for agent in present}
        terminations = {agent: self.terminates(agent) for agent in present}
        truncations = {agent: self.time == self.length and not terminations[agent] for agent in present}
        self.seen = {agent: self.observe(agent) for agent in present}
        self.agents = [agent for agent in present if not (terminations[agent] or truncations[agent])]
        return self.seen, rewards, terminations, truncations, {agent: self.info(agent) for agent in present}


class Leaver(Small):
    def terminates(self, agent):
        return agent == "agent_1" and self.time == 3

    def reward(self, agent, actions):
        return 5.0 if self.terminates(agent) else 1.0


def leaver():
    """agent_1 terminates at step 3 of 10 with a last reward of 5. The returns are 10, 7 and 10."""
    return Leaver(agents=3, length=10)


class Joiner(Small):
    def first_step(self, agent):
        return 2 if agent == "agent_1" else 0


def joiner():
    """agent_1 appears after step 2 of 5. The returns are 5 and 3."""
    return Joiner()


class Constant(Small):
    def __init__(self, terminate):
        super().__init__()
        self.terminate = terminate

    def observe(self, agent):
        return np.ones(1, np.float32)

    def terminates(self, agent):
        return self.terminate and self.time == self.length


def constant(terminate=False):
    """One state and reward 1, ending every 5 steps."""
    return Constant(terminate)


class Masked(Small):
    def __init__(self, mask, in_info):
        clock = Box(0, 5, (1,))
        sees = clock if in_info else Dict(observation=clock, action_mask=Box(0, 1, (3,), np.int8))
        super().__init__(sees=sees, does=Discrete(3))
        self.mask, self.in_info = np.array(mask, np.int8), in_info

    def observe(self, agent):
        clock = super().observe(agent)
        return clock if self.in_info else {"observation": clock, "action_mask": self.mask}

    def info(self, agent):
        return {"action_mask": self.mask} if self.in_info else {}

    def reward(self, agent, actions):
        if not self.mask[actions[agent]]:
            raise ValueError(f"{agent} played the illegal action {actions[agent]}")
        return 1.0


def masked(all_zero=False, in_info=False):
    """Only action 2 is legal."""
    return Masked([0, 0, int(not all_zero)], in_info)


class Unlike(Small):
    def __init__(self):
        super().__init__()
        pair = Tuple((Discrete(3, start=-1), Box(-1, 1, (2,))))
        self.sees = {
            "agent_0": Dict(bits=MultiBinary(3), pair=pair, image=Box(0, 255, (8, 8, 3), np.uint8)),
            "agent_1": Dict(dials=MultiDiscrete([2, 4]), level=Discrete(4, start=10)),
        }
        self.does = {"agent_0": Box(-1, 1, (2,)), "agent_1": MultiDiscrete([3, 2])}

    def observe(self, agent):
        draw = self.rng.integers
        if agent == "agent_1":
            return {"dials": draw([2, 4]), "level": int(draw(10, 14))}
        pair = int(draw(-1, 2)), self.rng.uniform(-1, 1, 2).astype(np.float32)
        return {
            "bits": draw(2, size=3, dtype=np.int8),
            "pair": pair,
            "image": draw(256, size=(8, 8, 3), dtype=np.uint8),
        }

    def reward(self, agent, actions):
        return float(1 - np.abs(actions["agent_0"] - 0.5).mean() + (actions["agent_1"] == [2, 0]).mean()) / 2


def unlike():
    """The best actions are always [0.5, 0.5] and [2, 0], for a return of 5. Random play gets about 2."""
    return Unlike()


class Failing(Small):
    def __init__(self, nan):
        super().__init__(length=10)
        self.nan = nan

    def reward(self, agent, actions):
        if self.time == 4 and not self.nan:
            raise RuntimeError("the solver diverged")
        return np.nan if self.time == 4 else 1.0


def failing(nan=False):
    """Raises at step 4, or gives a NaN reward there."""
    return Failing(nan)


class Matching(Small):
    def __init__(self, agents, continuous):
        super().__init__(agents, 1, Box(0, 1, (3,)), Box(-1, 1, (1,)) if continuous else Discrete(3))
        self.continuous = continuous

    def observe(self, agent):
        return np.eye(3, dtype=np.float32)[self.rng.integers(3)]

    def terminates(self, agent):
        return True

    def reward(self, agent, actions):
        pairs = [(action, self.seen[name].argmax()) for name, action in actions.items()]
        scores = [1 - abs(a[0] - (cue - 1) / 2) if self.continuous else a == cue for a, cue in pairs]
        return float(sum(scores) / len(scores))


def matching(agents=2, continuous=False):
    """One step. Each seat sees one of three cues, one-hot, and the team earns its mean match, at best 1.

    The match is the cue's index (random play: 0.33), or -0.5, 0 or 0.5 if continuous (random play: 0.42).
    """
    return Matching(agents, continuous)


class Turns(AECEnv):
    metadata: ClassVar = {"name": "turns"}
    possible_agents: ClassVar = ["first", "second"]


def turns():
    """A turn-based game, which is refused before it is played."""
    return Turns()


class Wanderer(Small):
    """Episodes of random length, whose state depends on every action and cannot be saved. Masks change."""

    def __init__(self):
        super().__init__(
            length=9, sees=Dict(observation=Box(-99, 99, (1,)), action_mask=Box(0, 1, (3,), np.int8))
        )
        self.does = dict.fromkeys(self.possible_agents, Discrete(3))

    def reset(self, seed=None, options=None):
        self.place, self.length = 0.0, 2 + (seed or 0) % 8
        return super().reset(seed, options)

    def observe(self, agent):
        mask = (np.arange(3) != self.rng.integers(3)).astype(np.int8)
        return {"observation": np.array([self.place], np.float32), "action_mask": mask}

    def reward(self, agent, actions):
        if not self.seen[agent]["action_mask"][actions[agent]]:
            raise ValueError(f"{agent} played an illegal action")
        self.place += actions[agent] - 1
        return -abs(self.place)


def wanderer():
    return Wanderer()


class Delay(Small):
    """A cue at the first step, for which the third action is paid."""

    def __init__(self):
        super().__init__(length=3, sees=Discrete(3))

    def observe(self, agent):
        self.cue = (
            int(self.rng.integers(2)) if self.time == 0 and agent == "agent_0" else getattr(self, "cue", 0)
        )
        return 2 if self.time else self.cue

    def terminates(self, agent):
        return self.time == 3

    def reward(self, agent, actions):
        return float(self.time == 3 and actions[agent] == self.cue)


def delay():
    """With no memory the best return is 0.5, and with it 1."""
    return Delay()


class Crashing(Small):
    def reset(self, seed=None, options=None):
        self.episodes = getattr(self, "episodes", 0) + 1
        if self.episodes == 3:
            os._exit(1)
        return super().reset(seed, options)


def crashing():
    """Takes its process down at its third episode."""
    return Crashing()
