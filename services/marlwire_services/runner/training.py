"""Feeding a site's agent."""

import numpy as np

from marlwire import spaces
from marlwire.agent import Query
from marlwire.calls import together
from marlwire.data import Array, Experience
from marlwire.seeds import derive
from marlwire.v1 import runner_pb2 as pb
from marlwire_services.runner.experience import side_by_side
from marlwire_services.runner.lineup import Real
from marlwire_services.runner.runner import Runner


async def train(runner: Runner, order: pb.TrainRequest) -> dict[str, float]:
    reals = [members[0] for members in runner.contacts.members(order.players)]
    fresh, runner.fresh = runner.fresh, []
    agent, figures = reals[runner.ego].client, {}
    if not order.transitions:
        figures = await agent.learn(side_by_side(fresh), order.progress) if fresh else {}
    elif runner.replay:
        batch = runner.replay.sample(order.transitions, np.random.default_rng(order.seed))
        partners = [j for j in range(len(reals)) if j != runner.ego]
        labels = (_next_actions(runner, batch, j, reals[j], derive(order.seed, j)) for j in partners)
        batch.next_actions = await together(labels)
        figures = await agent.learn(batch, order.progress)
    await agent.publish(reals[runner.ego].version + 1, order.release)
    return figures


async def _next_actions(runner: Runner, batch: Experience, j: int, real: Real, seed: int) -> Array:
    """Asked where the ego bootstraps, of a partner that is still there or was cut off with it."""
    (before, after), views = batch.active, [view[1] for view in batch.views]
    rows = ~batch.terminated[0] & (after[:, j] | (before[:, j] & ~after[:, runner.ego]))
    actions = spaces.blank(runner.game.seats[j].action_space, len(rows))
    if not rows.any():
        return actions
    if runner.settings.replay and runner.settings.replay.targets == "models":
        model = runner.models[j]
        answer = await model.ask(Query(model.shown(views)[rows], seed), real.model_version, "target")
    else:
        answer = await real.ask(Query(views[j][rows], seed), "target")
    actions[rows] = answer.actions
    return actions
