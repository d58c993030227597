"""A run's result as an agent."""

from dataclasses import replace

import numpy as np

from marlwire.agent import Agent, Query, Setup
from marlwire.data import Answer, Array
from marlwire.errors import BadInput, Refused
from marlwire_services.agent import built_in
from marlwire_services.learning.settings import LearnerSettings


class Mixture(Agent):
    """Saved policies and their chances. It only acts.

    One of several is drawn for a whole episode, and its number, from 1, is the last column of the memory.
    """

    def __init__(self, members: list[tuple[bytes, float]], settings: LearnerSettings) -> None:
        self.saved, self.settings = [weights for weights, _ in members], settings
        self.chances = np.array([chance for _, chance in members]) / sum(chance for _, chance in members)
        self.policies: list[Agent] = []

    @property
    def name(self) -> str:
        return f"trained-{self.settings.algorithm}"

    def configure(self, setup: Setup) -> None:
        learner = built_in.build(Setup(setup.seats, setup.index, settings=self.settings.model_dump()))
        policies = [learner.snapshot() for _ in self.saved]
        for policy, weights in zip(policies, self.saved, strict=True):
            policy.restore(weights)
        self.policies, self.memory_size = policies, learner.memory_size + (len(policies) > 1)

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
            memory = query.memory[rows, :-1]
            answer = policy.act(
                replace(query.part(rows, number), memory=memory if policy.memory_size else None)
            )
            assert isinstance(answer, Answer)
            memory = memory if answer.memory is None else answer.memory
            answers.append(
                replace(answer, memory=np.column_stack([memory, numbers[rows]]).astype(np.float32))
            )
            places.append(rows)
        return Answer.join(answers, np.concatenate(places).argsort())
