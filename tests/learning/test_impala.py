import numpy as np
import pytest

import marlwire
from marlwire_services.learning.returns import advantages, vtrace
from support import game


def test_vtrace_by_hand():
    """Discount 0.5; the ratios 0.5 and 3 become 0.5 and 1. The errors are 1 + 1 - 1 and 2 + 2 - 2."""
    rewards, values, ratios = (np.float32(x)[:, None] for x in ([1, 2], [1, 2, 4], [0.5, 3]))
    targets, gains = vtrace(rewards, values, ratios, np.zeros((2, 1), bool), np.ones((3, 1), bool), 0.5, 1)
    assert targets[:, 0].tolist() == [1 + 0.5 * (1 + 0.5 * 2), 2 + 2]
    assert gains[:, 0].tolist() == [0.5 * (1 + 0.5 * 4 - 1), 2 + 0.5 * 4 - 2]


def test_on_policy_vtrace_is_gae_through_both_kinds_of_ending():
    rng = np.random.default_rng(0)
    rewards, values = rng.random((6, 40), np.float32), rng.random((7, 40), np.float32)
    active = np.arange(7)[:, None] < rng.integers(1, 9, 40)
    terminated = active[:-1] & ~active[1:] & (rng.random(40) < 0.5)
    targets, gains = vtrace(rewards, values, np.ones_like(rewards), terminated, active, 0.9, 0.7)
    expected = advantages(rewards, values, terminated, active, 0.9, 0.7)
    assert gains == pytest.approx(expected, abs=1e-5) and targets == pytest.approx(
        values[:-1] + expected, abs=1e-5
    )


def test_impala_learns_to_remember_a_cue(tmp_path):
    learner = {"algorithm": "impala", "hidden": [16], "learning_rate": 0.02, "epochs": 2, "minibatches": 2}
    settings = {"learner": learner, "play": {"episodes": 64, "steps": 3}, "pack": True}
    assert (
        marlwire.run("mappo", env=game("delay"), rounds=25, out=tmp_path, settings=settings).summary["score"]
        > 0.9
    )
