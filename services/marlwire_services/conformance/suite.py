"""One service put through the rules of its role."""

import json
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from marlwire import spec_codec, transport
from marlwire.agent import Setup
from marlwire.agent_client import AgentClient
from marlwire.calls import Caller
from marlwire.errors import BadInput, unknown
from marlwire.tls import Tls
from marlwire.v1.agent_pb2 import Description
from marlwire.v1.environment_pb2 import OpenRequest
from marlwire.v1.meter_pb2 import Endpoint
from marlwire_envs import catalogue
from marlwire_services.conformance import learner, rules, samples, world, world_model
from marlwire_services.conformance.samples import Samples
from marlwire_services.experiment import loading
from marlwire_services.experiment.settings import Experiment

ROLES = ("agent", "partner-model", "environment", "world-model")
START_S = 5.0
"""How long a service that was started just now may take to listen."""


async def check(
    address: str,
    env: str,
    role: str = "agent",
    seat: str | None = None,
    settings: dict[str, Any] | None = None,
    tls: Tls | None = None,
) -> AsyncIterator[rules.Outcome]:
    """The service is set up as a `dapm` run with those `settings` would, and so is taken from any run."""
    if role not in ROLES:
        raise unknown("role", role, ROLES)
    if seat and role not in ("agent", "partner-model"):
        raise BadInput("--seat is for the roles agent and partner-model")
    endpoint = Endpoint(name=f"the {role}", address=transport.check_address(address), tls=bool(tls))
    experiment = loading.load("dapm", (settings or {}) | {"env": env})
    own, wire = catalogue.family(experiment.env) == "own", experiment.wire
    played = samples.play(catalogue.open_any(experiment.env, experiment.env_args))
    # Incarnation 1, so that there is an earlier one to refuse.
    caller = Caller("check", "", min(START_S, wire.deadline_s), wire.work_deadline_s, incarnation=1, tls=tls)
    subject: learner.Seated | world.World
    if role == "environment":
        opening = OpenRequest(
            name="" if own else experiment.env, options_json=json.dumps(experiment.env_args)
        )
        subject, suite = world.World(world.WorldClient(caller, endpoint), played, opening), world.RULES
    elif role == "world-model":
        opening = OpenRequest(game=spec_codec.encode_game(played.game), seed=1)
        subject = world_model.Model(world.WorldClient(caller, endpoint), played, opening)
        suite = world_model.RULES
    else:
        subject = _seated(caller, endpoint, experiment, played, seat, role == "partner-model")
        suite = learner.RULES
    try:
        await subject.client.check_health()
        caller.deadline_s = wire.deadline_s
        async for outcome in rules.apply(suite, subject):
            yield replace(outcome, finding=outcome.finding.replace(str(subject.client), "it"))
    finally:
        await subject.client.close()


def _seated(
    caller: Caller,
    endpoint: Endpoint,
    experiment: Experiment,
    played: Samples,
    name: str | None,
    is_model: bool,
) -> learner.Seated:
    game, history = played.game, played.history
    if name and name not in game.names:
        raise unknown("seat", name, game.names)
    index = game.names.index(name) if name else 0
    seat, views = game.seats[index], played.views[index]
    if not len(views):
        raise BadInput(f"{seat.name} never acts in the first {samples.STEPS} steps, so it cannot be checked")
    setup = Setup(game.seats, index, 1, experiment.learner.model_dump())
    if is_model:
        setup = Setup((seat,), 0, 1, experiment.model_settings())
        history = replace(history, views=[history.views[index]], actions=[history.actions[index]])
    client = AgentClient(caller, endpoint, seat)
    return learner.Seated(client, Description(), views, setup, history, is_model)
