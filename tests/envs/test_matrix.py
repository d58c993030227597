from itertools import product

import numpy as np
import pytest

from marlwire.errors import BadInput
from marlwire_envs.catalogue import open_built_in


def matrix(payoffs):
    return open_built_in("matrix", {"payoffs": payoffs})


def rewards(game, *actions):
    rows = np.arange(len(actions[0]))
    batch = game.batch(len(rows), False)
    first = batch.reset(rows, rows.astype(np.uint64))
    batch.restore(rows, batch.save(rows))
    last = batch.step(rows, [np.array(column) for column in actions])
    assert first.active.all() and not first.terminated.any() and not first.rewards.any()
    assert last.terminated.all() and not last.active.any()
    assert first.views[0].leaves[0][0] in game.spec.seats[0].observation_space
    return last.rewards.tolist()


def test_paper_beats_rock_and_rock_beats_scissors():
    game = open_built_in("rps", {})
    assert rewards(game, [1, 0, 2, 2], [0, 2, 2, 0]) == [[1, -1], [1, -1], [0, 0], [-1, 1]]
    assert game.spec.symmetric and game.spec.payoffs.shape == (3, 3, 2)


def test_three_players_with_unlike_numbers_of_actions():
    game = matrix(np.arange(2 * 3 * 4 * 3).reshape(2, 3, 4, 3).tolist())
    assert [seat.action_space.n for seat in game.spec.seats] == [2, 3, 4]
    assert rewards(game, [1], [0], [2]) == [[42, 43, 44]]


def three(pay):
    cells = [[pay(actions, seat) for seat in range(3)] for actions in product((0, 1), repeat=3)]
    return np.reshape(cells, (2, 2, 2, 3)).tolist()


@pytest.mark.parametrize(
    ("payoffs", "symmetric"),
    [
        ([[[3, 3], [0, 5]], [[5, 0], [1, 1]]], True),  # the prisoner's dilemma
        ([[[2, 1], [0, 0]], [[0, 0], [1, 2]]], False),  # the battle of the sexes
        ([[1, -1], [-1, 1]], False),  # matching pennies
        ([[0, 0, 0], [0, 0, 0]], False),
        (three(lambda actions, seat: sum(actions) - 2 * actions[seat]), True),
        (three(lambda actions, seat: actions[seat - 1]), False),  # alike only by rotation
    ],
)
def test_symmetry_is_declared_only_where_it_holds(payoffs, symmetric):
    assert matrix(payoffs).spec.symmetric is symmetric


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("matrix", {}, "env_args.payoffs is required"),
        ("matrix", {"payoffs": 3}, "valid list"),
        ("matrix", {"payoffs": []}, "env_args.payoffs is empty"),
        ("matrix", {"payoffs": [[1], []]}, "env_args.payoffs[1] is empty"),
        ("matrix", {"payoffs": [1, 2]}, "must be a table"),
        ("matrix", {"payoffs": [[1, 2], [3]]}, "ragged: entry 1 has the shape (1,)"),
        ("matrix", {"payoffs": [[1, float("nan")]]}, "[0][1] is nan, not a finite number"),
        ("matrix", {"payoffs": [[1e39]]}, "not a finite number"),
        ("matrix", {"payoffs": [["one"]]}, "[0][0] is 'one'"),
        ("matrix", {"payoffs": [[True]]}, "[0][0] is True"),
        ("matrix", {"payoffs": [[[1, 2, 3]]]}, "needs 2 payoffs, not 3"),
        ("rps", {"payoffs": [[1]]}, "rps has no options"),
    ],
)
def test_a_wrong_table_is_named(name, options, message):
    with pytest.raises(BadInput) as caught:
        open_built_in(name, options)
    assert message in str(caught.value)
