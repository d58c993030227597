"""REINFORCE with a linear softmax policy, for games with flat observations and one discrete action.

marlwire run mappo --agent agent_0=127.0.0.1:7002
"""

import numpy as np

import marlwire

RATE, DISCOUNT = 1.0, 0.9


class Reinforce(marlwire.Agent):
    def configure(self, setup):
        self.index = setup.index
        self.weights = np.zeros((setup.seat.observation_space.shape[0] + 1, setup.seat.action_space.n))

    def shares(self, seen, mask):
        logits = seen @ self.weights[:-1] + self.weights[-1]
        if mask is not None:
            logits = np.where(mask, logits, -np.inf)
        odds = np.exp(logits - logits.max(-1, keepdims=True))
        return odds / odds.sum(-1, keepdims=True)

    def act(self, query):
        shares = self.shares(query.observations, query.mask)
        waits = 1 if query.greedy else np.random.default_rng(query.seed).exponential(size=shares.shape)
        return marlwire.Answer((shares / waits).argmax(1), shares if query.details else None)

    def learn(self, experience, progress):
        """Every array is [steps, episodes, ...], and means something only where the seat was active."""
        active = experience.active[:-1, :, self.index]
        if not active.any():
            return {}
        returns = experience.rewards * active
        for step in reversed(range(len(returns) - 1)):
            returns[step] += DISCOUNT * returns[step + 1]
        baselines = (returns * active).sum(1, keepdims=True) / active.sum(1, keepdims=True).clip(1)
        advantages = (returns - baselines)[active]
        advantages /= advantages.std() + 1e-8

        view = experience.views[self.index][:-1][active]
        taken = np.eye(self.weights.shape[1])[experience.actions[self.index][active]]
        slopes = advantages[:, None] * (taken - self.shares(view.leaves[0], view.mask))
        inputs = np.column_stack([view.leaves[0], np.ones(len(view))])
        self.weights += RATE * inputs.T @ slopes / len(view)
        return {"return": float(returns[0].mean())}

    def save(self):
        return self.weights.astype("<f8").tobytes()

    def restore(self, data):
        self.weights = np.frombuffer(data, "<f8").reshape(self.weights.shape).copy()


if __name__ == "__main__":
    marlwire.serve(Reinforce(), port=7002)
