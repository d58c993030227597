import numpy as np
import pytest

from marlwire.agent import Query, Setup
from marlwire.data import View
from marlwire.errors import BadInput
from marlwire_envs.catalogue import open_built_in
from marlwire_envs.harvest.orchard import APPLE, FORWARD, LEFT, OTHER, RIGHT, TAG, TURN_RIGHT, WALL
from marlwire_services.agent.scripts import named


def seated(script, game="harvest"):
    agent = named(script)
    agent.configure(Setup(open_built_in(game, {}).spec.seats, 0))
    return agent


def returns(game, *scripts):
    agents, rows = [seated(script) for script in scripts], np.arange(32)
    batch, total = open_built_in(game, {}).batch(32, False), 0
    frame = batch.reset(rows, rows.astype(np.uint64))
    for step in range(100):
        queries = [Query(view, seed=2 * step + i, greedy=True) for i, view in enumerate(frame.views)]
        frame = batch.step(rows, [agent.act(q).actions for agent, q in zip(agents, queries, strict=True)])
        total += frame.rewards.mean(0)
    return total


@pytest.mark.parametrize(
    ("script", "cells", "action"),
    [
        ("gather", {(3, 0): APPLE, (5, 3): APPLE}, LEFT),
        ("gather", {(8, 1): APPLE}, RIGHT),
        ("gather", {}, FORWARD),
        ("gather", {(5, 2): WALL}, TURN_RIGHT),
        ("tagger", {(4, 1): OTHER, (5, 1): APPLE}, TAG),
        ("tagger", {(5, 3): OTHER}, FORWARD),
        ("sustainable", {(5, 1): APPLE}, TURN_RIGHT),
        ("sustainable:1", {(6, 0): APPLE, (2, 0): APPLE, (1, 0): APPLE}, LEFT),
    ],
)
def test_a_choice_by_hand(script, cells, action):
    view = np.zeros((1, 10, 10), np.uint8)
    for place, content in cells.items():
        view[0][place] = content
    answer = seated(script).act(Query(View([view]), details=True))
    assert answer.actions.tolist() == [action] and answer.probabilities[0, action] == 1


def test_gathering_beats_chance_and_tagging_beats_gathering():
    gather, random = returns("harvest-timer", "gather", "random")
    assert gather > 40 and random < 5
    tagger, gather = returns("harvest-timer", "tagger", "gather")
    assert tagger > 1.5 * gather


def test_restraint_pays_only_where_regrowth_needs_neighbours():
    gains = [
        returns(game, "sustainable", "sustainable").sum() / returns(game, "gather", "gather").sum()
        for game in ("harvest", "harvest-timer")
    ]
    assert gains[0] > 1.8 and gains[1] < 1


def test_another_game_is_refused():
    with pytest.raises(BadInput, match="the script 'tagger' needs harvest"):
        seated("tagger", "rps")
