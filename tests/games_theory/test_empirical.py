import numpy as np
import pytest

from marlwire_services.games.empirical import EmpiricalGame


def test_an_asymmetric_game_grows_cell_by_cell():
    game = EmpiricalGame(2, symmetric=False)
    game.add((0, 0), np.array([[1, 2], [3, 6]]))
    assert game.missing([2, 2]) == [(0, 1), (1, 0), (1, 1)]
    with pytest.raises(ValueError, match=r"\(0, 1\) has not been"):
        game.payoffs([1, 2])
    game.add((0, 1), np.array([[5, 7]]))
    game.add((1, 0), np.array([[0, 0]]))
    assert game.payoffs([1, 2]).tolist() == [[[2, 4], [5, 7]]]


def test_a_symmetric_game_fills_in_permutations_and_pools_seats():
    game = EmpiricalGame(3, symmetric=True)
    assert game.missing([2] * 3) == [(0, 0, 0), (0, 0, 1), (0, 1, 1), (1, 1, 1)]
    game.add((0, 1, 0), np.array([[1, 10, 3]]))
    with pytest.raises(ValueError, match="already"):
        game.add((1, 0, 0), np.zeros((1, 3)))
    for profile in game.missing([2] * 3):
        game.add(profile, np.array([[1, 2, 6]]))
    table = game.payoffs([2] * 3)
    assert table[1, 0, 0].tolist() == [10, 2, 2]
    assert table[1, 0, 1].tolist() == [4, 1, 4]
    assert table[0, 0, 0].tolist() == [3, 3, 3]


def test_rows_give_the_game_back():
    game = EmpiricalGame(2, symmetric=True)
    game.add((1, 0), np.array([[0.5, 2], [3, 4]]))
    assert game.rows()[0] == {"member_0": 1, "member_1": 0, "return_0": 0.5, "return_1": 2}
    copy = EmpiricalGame.from_rows(game.rows(), 2, symmetric=True)
    assert copy.samples[1, 0].tolist() == [[0.5, 2], [3, 4]]
    assert copy.missing([2, 2]) == [(0, 0), (1, 1)]


@pytest.mark.parametrize("returns", [[[np.nan, 0]], [[1, 2, 3]], [1, 2], np.zeros((0, 2))])
def test_bad_returns_do_not_enter(returns):
    game = EmpiricalGame(2, symmetric=False)
    with pytest.raises(ValueError, match="returns"):
        game.add((0, 0), returns)
    assert game.missing([1, 1]) == [(0, 0)]
