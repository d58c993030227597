import nashpy
import numpy as np
import pytest

from marlwire_services.games.regret import deviations, expected, sum_regret
from marlwire_services.games.solvers import solve

RPS = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])
BIASED_RPS = np.array([[0, -1, 2], [1, 0, -3], [-2, 3, 0]])


def game(a, b):
    return np.stack([a, b], axis=-1).astype(float)


def mirrored(a):
    return game(a, np.transpose(a))


def family(name, size, symmetric, seed=0):
    a, b = np.random.default_rng(seed).normal(size=(2, size, size))
    if name == "ties":
        a, b = np.sign(a.round()), np.sign(b.round())
    if name == "duplicates":
        twice = np.ix_(np.arange(size) // 2, np.arange(size) // 2)
        a, b = a[twice], b[twice]
    if "zero-sum" in name:
        a = np.sign(a - a.T) if "tied" in name else a - a.T if symmetric else a
        noise = 0.05 * b * ("nearly" in name)
        a, b = a + noise, -a
    return mirrored(a) if symmetric else game(a, b)


def test_regret_by_hand():
    sexes = game([[3, 0], [0, 2]], [[2, 0], [0, 3]])
    mixtures = [np.array([0.5, 0.5]), np.array([0.25, 0.75])]
    np.testing.assert_allclose(deviations(sexes, mixtures), [[0.75, 1.5], [1, 1.5]])
    np.testing.assert_allclose(expected(sexes, mixtures), [1.125, 1.375])
    assert sum_regret(sexes, mixtures) == pytest.approx(0.375 + 0.125)


def test_deviations_of_three_unlike_seats():
    random = np.random.default_rng(0)
    payoffs, (x, y, z) = random.normal(size=(2, 3, 4, 3)), (random.dirichlet([1] * n) for n in (2, 3, 4))
    first, second, third = deviations(payoffs, [x, y, z])
    np.testing.assert_allclose(first, np.einsum("ijk,j,k", payoffs[..., 0], y, z))
    np.testing.assert_allclose(second, np.einsum("ijk,i,k", payoffs[..., 1], x, z))
    np.testing.assert_allclose(third, np.einsum("ijk,i,j", payoffs[..., 2], x, y))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(12))
def test_nash_is_one_of_nashpys_equilibria(seed):
    a, b = np.random.default_rng(seed).normal(size=(2, 4, 3 + seed % 3))
    b -= a * (seed % 2)
    ours = np.concatenate(solve(game(a, b), "nash", False, 60).mixtures)
    assert any(np.allclose(ours, np.concatenate(theirs)) for theirs in nashpy.Game(a, b).vertex_enumeration())


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize(
    "a", [[[0, -1, 1, 1], [1, 0, -1, -1], [-1, 1, 0, -1], [-1, 1, 1, 0]], np.zeros((3, 3)), [[5]]]
)
def test_degenerate_games(a, symmetric):
    solution = solve(mirrored(a), "nash", symmetric, 60)
    assert solution.regret < 1e-9 and solution.solver == "nash"
    assert all(mixture.min() >= 0 and mixture.sum() == pytest.approx(1) for mixture in solution.mixtures)


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize("solver", ["nash", "replicator"])
def test_a_duplicate_and_the_scale_change_nothing(solver, symmetric):
    two_rocks = mirrored(RPS[np.ix_([0, 0, 1, 2], [0, 0, 1, 2])])
    plain = solve(two_rocks, solver, symmetric, 60).mixtures
    for mixture in plain:
        np.testing.assert_allclose([mixture[:2].sum(), *mixture[2:]], 1 / 3, atol=1e-6)
    for changed in (two_rocks * 1e6, two_rocks * 1e-6, two_rocks + 1000):
        np.testing.assert_array_equal(solve(changed, solver, symmetric, 60).mixtures, plain)


def test_the_equilibrium_of_highest_welfare_is_chosen():
    sexes = game([[3, 0], [0, 2]], [[2, 0], [0, 4]])
    np.testing.assert_array_equal(solve(sexes, "nash", False, 60).mixtures, [[0, 1], [0, 1]])


def test_a_symmetric_answer_passes_over_better_asymmetric_ones():
    chicken = mirrored([[0, -1], [3, -10]])
    assert expected(chicken, solve(chicken, "nash", False, 60).mixtures).sum() == 2
    np.testing.assert_allclose(solve(chicken, "nash", True, 60).mixtures, [[0.75, 0.25]] * 2)


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize(
    "name", ["random", "ties", "duplicates", "zero-sum", "tied zero-sum", "nearly zero-sum"]
)
def test_large_games_are_solved_exactly(name, symmetric):
    payoffs = family(name, 100, symmetric)
    solution = solve(payoffs, "nash", symmetric, 120)
    x, y = solution.mixtures
    a, b = payoffs[..., 0], payoffs[..., 1]
    assert (a @ y).max() - x @ a @ y + (x @ b).max() - x @ b @ y < 1e-7
    assert solution.solver == "nash" and x[x > 0].min() > 1e-9
    assert not symmetric or np.array_equal(x, y)


def test_with_no_time_the_answer_says_what_it_is():
    payoffs = family("zero-sum", 100, False)
    solution = solve(payoffs, "nash", False, 0)
    assert solution.solver == "replicator"
    assert solution.regret == sum_regret(payoffs, solution.mixtures) > 0.01


def test_replicator_settles_a_cycle_and_drops_a_dominated_strategy():
    a = np.pad(BIASED_RPS, (0, 1), constant_values=1)
    a[3] = -1
    solution = solve(mirrored(a), "replicator", True, 60)
    np.testing.assert_allclose(solution.mixtures[0], [1 / 2, 1 / 3, 1 / 6, 0], atol=1e-4)
    assert solution.mixtures[0][3] == 0


@pytest.mark.parametrize("symmetric", [False, True])
def test_three_volunteers(symmetric):
    """Volunteering pays 8; waiting pays 9 if another volunteers. Indifference needs (1 - p)^2 = 1/9."""
    waits = np.stack(np.indices((2, 2, 2)), axis=-1)
    payoffs = np.where(waits, 9.0 * ~waits.all(axis=-1, keepdims=True), 8)
    solution = solve(payoffs, "nash", symmetric, 60)
    assert solution.solver == "replicator"
    np.testing.assert_allclose(solution.mixtures, [[2 / 3, 1 / 3]] * 3, atol=1e-4)


def test_uniform_reports_its_regret():
    solution = solve(mirrored(BIASED_RPS), "uniform", True, 60)
    np.testing.assert_allclose(solution.mixtures, 1 / 3)
    assert (solution.solver, solution.regret) == ("uniform", pytest.approx(2 / 3))


@pytest.mark.parametrize("payoffs", [np.full((1, 1, 2), np.nan), np.zeros((2, 3, 2)), np.zeros((2, 2, 3))])
def test_what_is_no_symmetric_game_is_refused(payoffs):
    with pytest.raises(ValueError, match="payoffs"):
        solve(payoffs, "nash", True, 60)
