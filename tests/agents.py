"""Outside agents, each with one awkward feature."""

import time

import numpy as np

import marlwire


class Still(marlwire.Agent):
    """Easy to imitate."""

    def act(self, query):
        return np.zeros(len(query), int)


class Erratic(marlwire.Agent):
    """A fixed function of the observation that no model can learn."""

    def act(self, query):
        return query.observations[:, 2].view(np.uint32) % 5


class Counter(marlwire.Agent):
    """Recurrent, for the games that show the step count. It fails unless it has seen every step."""

    memory_size = 1

    def act(self, query):
        assert (query.memory == query.observations).all(), "a step was missed"
        return marlwire.Answer(np.zeros(len(query), int), memory=query.memory + 1)


class ByOrder(marlwire.Agent):
    """Answers as the seed of the query says."""

    def act(self, query):
        rows = len(query)
        if query.seed == 5:
            time.sleep(60)
        if query.seed == 6:
            raise RuntimeError("out of ideas")
        return [
            np.full((rows, 1), 0.5),
            np.full((rows, 1), np.nan),
            np.zeros((rows, 2)),
            np.full((rows, 1), 7),
        ][query.seed]


class Illegal(marlwire.Agent):
    def act(self, query):
        return np.full(len(query), 9)


class Tally(marlwire.Agent):
    """A learner whose action is the number of lessons that it has had, with a large saved state."""

    def configure(self, setup):
        self.count = 0

    def learn(self, experience, progress):
        self.count += 1
        return {}

    def act(self, query):
        return np.full(len(query), self.count % 5)

    def save(self):
        return bytes([self.count]) * 10_000_000

    def restore(self, data):
        assert data == data[:1] * 10_000_000
        self.count = data[0]


class Forgetful(Still):
    """A learner that cannot save."""

    def learn(self, experience, progress):
        return {}


class Paper(marlwire.Agent):
    def act(self, query):
        return marlwire.Answer(np.ones(len(query), int), np.tile(np.float32([0, 1, 0]), (len(query), 1)))


class Unseeded(marlwire.Agent):
    honours_seeds = False

    def act(self, query):
        return np.random.default_rng().integers(5, size=len(query))


class Chaser(marlwire.Agent):
    """In `spread`, mostly accelerates towards the nearest landmark."""

    def act(self, query):
        landmarks = query.observations[:, 4:10].reshape(-1, 3, 2)
        nearest = landmarks[np.arange(len(query)), np.linalg.norm(landmarks, axis=2).argmin(1)]
        x, y = (nearest - 0.4 * query.observations[:, :2]).T
        odds = np.exp(5 * np.stack([0 * x, -x, x, -y, y], 1))
        draws = odds / np.random.default_rng(query.seed).exponential(size=odds.shape)
        return marlwire.Answer(draws.argmax(1), odds / odds.sum(1, keepdims=True))
