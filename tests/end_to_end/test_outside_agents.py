"""An outside agent at fault is named in one line, and nothing is played or learned from its answer."""

import time

import numpy as np
import pytest

import marlwire
from checking import hosted
from support import SMALL, game, table

OWN_CHOICE = game("matching"), {"env_args.agents": 1, "env_args.continuous": True}
MASKED = game("masked"), {}


class Faulty(marlwire.Agent):
    def __init__(self, fault):
        self.fault = fault

    def act(self, query):
        return self.fault(len(query))

    def learn(self, experience, progress):
        return {}


class ForSpread(marlwire.Agent):
    def configure(self, setup):
        if setup.seat.observation_space.shape != (18,):
            raise ValueError("expected the 18 numbers of spread3")

    def act(self, query):
        return np.zeros(len(query), int)


def failure(agent, env, settings, out):
    with hosted(agent) as address, pytest.raises(marlwire.MarlwireError) as caught:
        settings = SMALL | {"scripts.all": "random"} | settings
        marlwire.run("mappo", env=env, rounds=1, out=out, agents={"agent_0": address}, settings=settings)
    assert "\n" not in str(caught.value)
    return str(caught.value).replace(address, "ADDRESS")


@pytest.mark.parametrize(
    ("env", "settings", "fault", "cause"),
    [
        (*OWN_CHOICE, lambda rows: np.zeros((rows, 2)), "actions: expected shape [64, 1], not [64, 2]"),
        (*OWN_CHOICE, lambda rows: np.full((rows, 1), np.nan), "actions: expected finite numbers, not nan"),
        (*MASKED, lambda rows: np.zeros(rows, int), "actions: expected one that the mask allows, not 0"),
        (OWN_CHOICE[0], {"wire.deadline_s": 2}, lambda rows: time.sleep(3), "did not answer Act within 2 s"),
    ],
)
def test_a_wrong_or_late_answer(env, settings, fault, cause, tmp_path):
    message = failure(Faulty(fault), env, settings, tmp_path)
    assert message.startswith("agent_0 at ADDRESS ") and message.endswith(cause)
    assert not {"Step", "Deliver", "Learn"} & set(table(tmp_path, "ledger").method)


def test_an_agent_for_another_game(tmp_path):
    message = failure(ForSpread(), "spread2", {}, tmp_path)
    assert message.startswith("agent_0 refuses its seat") and "expected the 18 numbers of spread3" in message
