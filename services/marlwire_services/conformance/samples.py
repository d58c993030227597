"""Random play in the checking process, so that a service is asked about real observations."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np

from marlwire.agent import Query, Setup
from marlwire.data import Array, Frame, History, View
from marlwire.seeds import derive
from marlwire.spec import GameSpec
from marlwire_envs.game import Game
from marlwire_services.agent.scripts import Random

EPISODES = 8
STEPS = 32


@dataclass(frozen=True)
class Samples:
    game: GameSpec
    views: list[View]
    """Per seat, a row for each time that it acted."""
    history: History
    """Up to the end of the shortest episode."""


def moves(game: GameSpec, frame: Frame, seed: int) -> list[Array]:
    """Random legal actions for the unfinished episodes."""
    live, player, chosen = frame.active.any(1), Random(), []
    for index, view in enumerate(frame.views):
        player.configure(Setup(game.seats, index))
        chosen.append(player.act(Query(view[live], derive(seed, index))).actions)
    return chosen


def play(game: Game) -> Samples:
    rows, actions = np.arange(EPISODES), list[list[Array]]()
    with closing(game.batch(EPISODES, held_out=False)) as batch:
        frames = [batch.reset(rows, rows.astype(np.uint64))]
        while len(actions) < STEPS and len(rows := rows[frames[-1].active.any(1)]):
            actions.append(moves(game.spec, frames[-1], len(actions)))
            frames.append(batch.step(rows, actions[-1]))
    seats, whole = range(len(game.spec.seats)), [frame for frame in frames if len(frame.active) == EPISODES]
    history = History(
        [View.combine([frame.views[i] for frame in whole], np.stack) for i in seats],
        [np.stack([step[i] for step in actions[: len(whole) - 1]]) for i in seats],
        np.stack([frame.active for frame in whole]),
        np.stack([frame.rewards for frame in whole[1:]]),
        np.stack([frame.terminated for frame in whole[1:]]),
    )
    acted = [View.combine([f.views[i][f.active[:, i]] for f in frames], np.concatenate) for i in seats]
    return Samples(game.spec, acted, history)


def part(history: History, steps: int, episodes: Array) -> History:
    """The first `steps` of those episodes."""
    frames, between = np.s_[: steps + 1, episodes], np.s_[:steps, episodes]
    return History(
        [view[frames] for view in history.views],
        [actions[between] for actions in history.actions],
        history.active[frames],
        history.rewards[between],
        history.terminated[between],
    )
