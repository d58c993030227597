import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Discrete

from marlwire import Experience, Lesson, MarlwireError, Query, Setup
from marlwire.data import View
from marlwire.spec import Seat
from marlwire_services.agent import built_in, scripts
from marlwire_services.learning.imitation import PartnerModel
from marlwire_services.learning.settings import ModelSettings

CHOICE, DIAL = Discrete(3), Box(-1, 1, (1,))


def learner(algorithm, actions=CHOICE, sees=DIAL, **settings):
    seats = tuple(Seat(name, sees, actions) for name in "ab")
    return built_in.build(
        Setup(seats, 0, 1, {"algorithm": algorithm, "hidden": [16], "batch": 64} | settings)
    )


def one_step(agent, seen, reward, terminated=True, seed=0):
    actions, rows = agent.act(Query(View([seen]), seed)).actions, len(seen)
    return Experience(
        views=[View([np.stack([seen, seen])])] * 2,
        actions=[actions[None], actions[None, ::-1]],
        active=np.stack([np.ones((rows, 2), bool), np.zeros((rows, 2), bool)]),
        rewards=reward(actions).astype(np.float32)[None],
        terminated=np.full((1, rows), terminated),
        next_actions=[actions[::-1]],
    )


@pytest.mark.parametrize("algorithm", ["ppo", "sac", "td3"])
@pytest.mark.parametrize("actions", [CHOICE, DIAL], ids=["discrete", "continuous"])
def test_each_learner_finds_the_best_action_for_each_cue(algorithm, actions):
    agent, cues = learner(algorithm, actions, learning_rate=0.01), np.float32([[-0.5], [0.5]] * 512)
    best = np.array([0, 2] * 512) if actions is CHOICE else cues[:, 0]
    for number in range(40):
        agent.learn(one_step(agent, cues, lambda a: -abs(a.ravel() - best), seed=number), number / 40)
    chosen = agent.act(Query(View([cues[:2]]), greedy=True)).actions
    np.testing.assert_allclose(chosen.ravel(), best[:2], atol=0.15)


def test_a_learner_reads_images():
    agent, images = (
        learner("ppo", sees=Box(0, 255, (16, 16, 1), np.uint8)),
        np.zeros((64, 16, 16, 1), np.uint8),
    )
    images[::2, :8], images[1::2, 8:] = 255, 255
    for number in range(10):
        agent.learn(one_step(agent, images, lambda a: a == np.array([1, 2] * 32), seed=number), 0)
    assert agent.act(Query(View([images[:2]]), greedy=True)).actions.tolist() == [1, 2]


@pytest.mark.parametrize(("terminated", "value"), [(False, 10), (True, 1)])
def test_a_time_limit_is_bootstrapped_through(terminated, value):
    """One state, reward 1 on average, discount 0.9."""
    seen, rewards = np.ones((256, 1), np.float32), lambda a: np.tile([0.0, 2.0], 128)
    ppo, td3 = (
        learner("ppo", discount=0.9, epochs=2, learning_rate=0.02),
        learner("td3", discount=0.9, target_rate=0.5, learning_rate=0.02),
    )
    for number in range(120):
        for agent in (ppo, td3):
            agent.learn(one_step(agent, seen, rewards, terminated, number), number / 120)
    assert ppo.values(torch.ones(1, 2)).item() == pytest.approx(value, abs=0.3)
    q = td3.critics(td3.joint_scale(torch.tensor([[1, 1, 1 / 3, 1 / 3, 1 / 3]])), torch.ones(1, 3) / 3).mean()
    assert (q * td3.outcomes.std[0] + td3.typical_value).item() == pytest.approx(value, abs=0.5)


@pytest.mark.parametrize("algorithm", ["ppo", "sac", "td3"])
def test_a_restored_learner_goes_on_exactly_and_a_snapshot_stays(algorithm):
    first, second, cues = learner(algorithm), learner(algorithm), np.float32([[-0.5], [0.5]] * 96)
    experience = one_step(first, cues, lambda a: a)
    first.learn(experience, 0)
    snapshot = first.snapshot()
    frozen = snapshot.save()
    second.restore(first.save())
    for agent in (first, second):
        agent.learn(experience, 0.5)
    assert first.save() == second.save()
    assert snapshot.save() == frozen != first.snapshot().save()
    with pytest.raises(MarlwireError, match="do not fit"):
        learner(algorithm, hidden=[8]).restore(frozen)


def test_a_partner_model_follows_the_newest_answers():
    model = PartnerModel(
        Setup((Seat("b", DIAL, CHOICE),), 0), ModelSettings(window=128, half_life=16, updates=100)
    )
    seen = View([np.linspace(-1, 1, 64, dtype=np.float32)[:, None]])
    for shares in ([0.7, 0.2, 0.1], [0.1, 0.3, 0.6]):
        for _ in range(3):
            model.fit(Lesson(seen, np.zeros(64, int), np.float32([shares] * 64)))
        np.testing.assert_allclose(
            model.act(Query(seen, details=True)).probabilities.mean(0), shares, atol=0.03
        )


@pytest.mark.parametrize(
    ("script", "expected"), [("droop:10", 0.2 + 0.25 * (-0.4 - 0.2)), ("integrator:5", 0.19 - 0.05)]
)
def test_voltage_scripts_by_hand(script, expected):
    seat, agent = (
        Seat("pv", Box(0, 2, (2,)), Box(-0.8, 0.8, (1,)), features={"voltage": 1}),
        scripts.named(script),
    )
    agent.configure(Setup((seat,), 0))
    answer = agent.act(Query(View([np.float32([[0, 1.04]])]), memory=np.float32([[0.2]]), seat=seat))
    assert answer.actions.item() == answer.memory.item() == pytest.approx(expected, abs=1e-5)
