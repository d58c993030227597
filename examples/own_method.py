"""A partner model and a query rule, for games with flat observations and one discrete action."""

import numpy as np
import safetensors.numpy

import marlwire


class NearestNeighbour(marlwire.Agent):
    """Does what the partner did in the most similar state that it has been told about."""

    def configure(self, setup):
        self.keep = setup.settings.get("keep", 500)
        self.seen = np.zeros((1, *setup.seat.observation_space.shape), np.float32)
        self.done = np.zeros(1, np.int64)

    def fit(self, lesson):
        self.seen = np.concatenate([lesson.view.leaves[0], self.seen])[: self.keep]
        self.done = np.concatenate([lesson.actions, self.done])[: self.keep]

    def act(self, query):
        distances = (self.seen**2).sum(1) - 2 * query.observations @ self.seen.T
        return self.done[distances.argmin(1)]

    def save(self):
        return safetensors.numpy.save({"seen": self.seen, "done": self.done})

    def restore(self, data):
        saved = safetensors.numpy.load(data)
        self.seen, self.done = saved["seen"], saved["done"]


class AllOrNothing(marlwire.QueryRule):
    """The same probes every round; a model plays the whole rollout or none of it."""

    def __init__(self, states=64, threshold=0.6):
        self.states, self.threshold = states, threshold

    def probes(self, pair):
        return 0 if pair.probes else self.states

    def horizon(self, k, pair, pairs):
        return k if pair.error < self.threshold else 0
