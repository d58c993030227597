"""Heads for the nearest landmark in `spread`. Run it, then pass --agent agent_0=127.0.0.1:7001."""

import numpy as np

import marlwire


class Nearest(marlwire.Agent):
    def act(self, query):
        seen = query.observations
        landmarks = seen[:, 4 : 4 + seen.shape[1] // 3].reshape(len(seen), -1, 2)
        nearest = landmarks[np.arange(len(seen)), np.linalg.norm(landmarks, axis=2).argmin(1)]
        x, y = (nearest - 0.4 * seen[:, :2]).T
        return np.stack([np.full_like(x, 0.05), -x, x, -y, y]).argmax(0)


if __name__ == "__main__":
    marlwire.serve(Nearest(), port=7001)
