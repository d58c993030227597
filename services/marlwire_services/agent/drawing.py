"""A rule that gives each action a chance."""

import numpy as np

from marlwire.agent import Query
from marlwire.data import Answer, Array


def drawn(chances: Array, query: Query) -> Answer:
    """An action for each row of `chances` [rows, actions], even when the best is asked for."""
    draws = np.random.default_rng(query.seed).random((len(query), 1))
    actions = (chances.cumsum(1) > draws).argmax(1)
    return Answer(actions, chances.astype(np.float32) if query.details else None)
