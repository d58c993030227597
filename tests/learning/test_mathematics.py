import math

import numpy as np
import pytest
import torch
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete
from scipy import stats
from torch import distributions

from marlwire.data import View
from marlwire.spec import Entities, Seat
from marlwire_services.learning import model_error
from marlwire_services.learning.actions import Actions
from marlwire_services.learning.features import Features, JointFeatures
from marlwire_services.learning.networks import Scale
from marlwire_services.learning.optimizer import Optimizer
from marlwire_services.learning.returns import advantages
from marlwire_services.learning.settings import NetworkSettings


def test_advantages_tell_termination_from_truncation():
    # Columns: goes on, terminates after one step, is truncated after one step.
    rewards = np.array([[1.0, 1, 1], [2, 9, 9]])
    values = np.array([[1.0, 1, 1], [4, 4, 4], [8, 8, 8]])
    terminated = np.array([[False, True, False], [False] * 3])
    active = np.array([[True] * 3, [True, False, False], [True, False, False]])
    estimates = advantages(rewards, values, terminated, active, discount=0.5, gae_lambda=0.5)
    assert estimates[1, 0] == 2 + 0.5 * 8 - 4
    assert estimates[0].tolist() == [(1 + 0.5 * 4 - 1) + 0.25 * 2, 1 - 1, 1 + 0.5 * 4 - 1]


def test_masked_choices_match_torch():
    logits = torch.randn(4, 5, generator=torch.Generator().manual_seed(0))
    mask = torch.tensor([[True, False, True, True, True]] * 4)
    ours = Actions(MultiDiscrete([3, 2])).distribution(logits, mask)
    parts = [
        distributions.Categorical(logits=p) for p in logits.masked_fill(~mask, -math.inf).split([3, 2], 1)
    ]
    actions = torch.tensor([[0, 1], [2, 0], [2, 1], [0, 0]])
    expected = parts[0].log_prob(actions[:, 0]) + parts[1].log_prob(actions[:, 1])
    torch.testing.assert_close(ours.log_prob(actions), expected)
    torch.testing.assert_close(ours.entropy(), parts[0].entropy() + parts[1].entropy())


def test_choices_are_drawn_at_their_probabilities():
    logits = torch.tensor([[0.2, 0.3, 0.5]]).log().repeat(40_000, 1)
    draws = Actions(Discrete(3)).distribution(logits, None).sample(torch.Generator().manual_seed(1))
    np.testing.assert_allclose(draws[:, 0].bincount() / 40_000, [0.2, 0.3, 0.5], atol=0.01)


def test_squashed_density_matches_torch():
    space = Box(np.float32([0, -np.inf]), np.float32([4, np.inf]))
    actions = Actions(space, initial_std=0.5)
    ours = actions.distribution(torch.tensor([[0.3, -1.0, 0.0, 0.0]]), None)
    squashed = distributions.TransformedDistribution(
        distributions.Normal(0.3, 0.5), distributions.TanhTransform()
    )
    expected = squashed.log_prob(torch.tensor(0.5)) + distributions.Normal(-1.0, 0.5).log_prob(
        torch.tensor(-2.0)
    )
    unit = actions.from_game(np.float32([[3, -2]]))
    assert ours.log_prob(unit).item() == pytest.approx(expected.item(), abs=1e-5)
    assert actions.to_game(unit).tolist() == [[3, -2]]


def test_a_clipped_action_has_the_probability_beyond_its_bound():
    ours = Actions(Box(-1, 1, (1,)), initial_std=0.5, clipped=True).distribution(
        torch.tensor([[0.8, 0.0]]), None
    )
    normal = stats.norm(0.8, 0.5)
    expected = [normal.logcdf(-1), normal.logpdf(0.2), normal.logsf(1)]
    np.testing.assert_allclose(ours.log_prob(torch.tensor([[-1.0], [0.2], [1.0]])), expected, rtol=1e-4)


@pytest.mark.parametrize("kind", ["adam", "rmsprop"])
def test_optimizer_matches_torch(kind):
    ours, theirs = (torch.tensor([1.0, -2.0], requires_grad=True) for _ in range(2))
    optimizer = Optimizer([ours], NetworkSettings(optimizer=kind, max_gradient=20))
    reference = {
        "adam": torch.optim.Adam([theirs], 0.1, betas=(0.9, 0.99), eps=1e-6),
        "rmsprop": torch.optim.RMSprop([theirs], 0.1, eps=1e-5),
    }[kind]
    for _ in range(5):
        optimizer.descend((ours**4).sum(), 0.1)
        reference.zero_grad()
        (theirs**4).sum().backward()
        torch.nn.utils.clip_grad_norm_([theirs], 20)
        reference.step()
    torch.testing.assert_close(ours, theirs)


def test_running_scale_matches_numpy():
    rows, scale = np.random.default_rng(0).normal(5, 0.01, (70, 2)).astype(np.float32), Scale(2)
    for part in np.split(rows, [10, 45]):
        scale.update(torch.from_numpy(part))
    np.testing.assert_allclose(scale.mean, rows.mean(0), rtol=1e-5)
    np.testing.assert_allclose(scale.std, rows.std(0), rtol=1e-3)


def test_entities_are_put_nearest_first():
    seat = Seat(
        "a", Box(-9, 9, (8,)), Discrete(2), entities=(Entities(0, 2, 2), Entities(4, 2, 2, partners=True))
    )
    seen = np.float32([[3, 4, 0, 1, 3, 0, 0, 2]])
    features, order = Features(seat)(View([seen]))
    ordered, distances, to_nearest_partner = [0, 1, 3, 4, 0, 2, 3, 0], [1, 5, 2, 3], [1, math.sqrt(13)]
    np.testing.assert_allclose(features[0], ordered + distances + to_nearest_partner, rtol=1e-6)
    assert order.tolist() == [[1, 0]]
    views = [View([seen]), View([seen * 2]), View([seen * 3])]
    joint = JointFeatures((seat,) * 3, 0)(views).reshape(3, -1)
    assert joint[:, 1].tolist() == [1, 3, 2]


def test_discrete_leaves_are_one_hot_and_images_are_pooled():
    space = Dict(a=Discrete(3, start=-1), b=MultiBinary(2), c=Box(0, 255, (80, 20, 3), np.uint8))
    features = Features(Seat("a", space, Discrete(2)))
    image = np.zeros((1, 80, 20, 3), np.uint8)
    image[0, 0, 0, 1] = 200
    row = features(View([np.array([1]), np.int8([[1, 0]]), image]))[0][0]
    assert row[:7].tolist() == [0, 0, 1, 0, 1, 1, 0]
    assert features.images == [(7, (3, 40, 20))]
    assert row[7 + 40 * 20] == row[7:].sum() == 100


def test_total_variation_and_mismatch_by_hand():
    first, second = np.array([[0.5, 0.5, 0], [1, 0, 0]]), np.array([[0.5, 0.25, 0.25], [0, 1, 0]])
    assert model_error.total_variation(Discrete(3), first, second) == (0.25 + 1) / 2
    assert model_error.mismatch(Discrete(3), np.array([0, 1, 2, 2]), np.array([0, 1, 2, 0])) == 0.25
    assert model_error.mismatch(Box(-2, 2, (1,)), np.array([[1.0]]), np.array([[-1.0]])) == 0.5


@pytest.mark.parametrize(("partner", "model"), [(0.5, 0.5), (0.8, 0.3), (1.0, 0.0)])
def test_energy_distance_between_coins_is_their_total_variation(partner, model):
    rng, coin = np.random.default_rng(0), Discrete(2)
    answers, guesses = list(rng.random((2, 200_000)) < partner), list(rng.random((4, 200_000)) < model)
    expected = pytest.approx(abs(partner - model), abs=0.04)
    assert model_error.energy_distance(coin, answers, guesses) == expected
    known = np.tile([1 - partner, partner], (200_000, 1))
    assert model_error.distance_to_probabilities(coin, known, guesses) == expected
