"""A run's result as an agent."""

from dataclasses import replace

import numpy as np

from marlwire.agent import Agent, Query, Setup
from marlwire.agent_servicer import ask
from marlwire.data import Answer, Array
from marlwire.errors import BadInput, Refused
from marlwire_services.agent import built_in, scripts
from marlwire_services.learning.settings import LearnerSettings


class Mixture(Agent):
    """Saved policies or scripts, and their chances. It only acts.

    One of several is drawn for a whole episode, and its number, from 1, is the last column of the memory.
    """

    def __init__(self, members: list[tuple[bytes | str, float]], settings: LearnerSettings) -> None:
        self.saved, self.settings = [weights for weights, _ in members], settings
        self.chances = np.array([chance for _, chance in members]) / sum(chance for _, chance in members)
        self.policies: list[Agent] = []

    @property
    def name(self) -> str:
        return f"trained-{self.settings.algorithm}"

    def configure(self, setup: Setup) -> None:
        learner = built_in.build(Setup(setup.seats, setup.index, settings=self.settings.model_dump()))
        policies = []
        for saved in self.saved:
            if isinstance(saved, str):
                policies.append(scripts.named(saved))
                policies[-1].configure(setup)
            else:
                policies.append(learner.snapshot())
                policies[-1].restore(saved)
        self.policies = policies
        self.memory_size = max(policy.memory_size for policy in policies) + (len(policies) > 1)

    def act(self, query: Query) -> Array | Answer:
        if not self.policies:
            raise Refused("a trained policy needs Configure, to learn its seat's spaces")
        if len(self.policies) == 1:
            return self.policies[0].act(query)
        assert query.memory is not None
        drawn = 1 + np.random.default_rng(query.seed).choice(len(self.policies), len(query), p=self.chances)
        numbers = np.where(query.memory[:, -1] == 0, drawn, query.memory[:, -1])
        if not np.isin(numbers, 1 + np.arange(len(self.policies))).all():
            raise BadInput("this memory did not come from this agent")
        answers, places = [], []
        for number in np.unique(numbers).astype(int).tolist():
            policy, rows = self.policies[number - 1], np.flatnonzero(numbers == number)
            memory, size = query.memory[rows, :-1], policy.memory_size
            answer = ask(policy, replace(query.part(rows, number), memory=memory[:, :size] if size else None))
            if size:
                memory[:, :size] = answer.memory
            answers.append(
                replace(answer, memory=np.column_stack([memory, numbers[rows]]).astype(np.float32))
            )
            places.append(rows)
        return Answer.join(answers, np.concatenate(places).argsort())
