"""Services to put through `marlwire check`, and its verdicts."""

import asyncio
import contextlib
import subprocess
from unittest import mock

import numpy as np

import marlwire
from marlwire.agent_client import AgentClient
from marlwire.agent_servicer import AgentServicer
from marlwire.calls import together
from marlwire.server import Server
from marlwire_envs.catalogue import open_built_in
from marlwire_services.conformance import rules, suite
from support import connected, synchronous


@contextlib.contextmanager
def hosted(service, **options):
    """The address of an agent or a servicer, served by this process."""
    server = Server(AgentServicer(service) if isinstance(service, marlwire.Agent) else service, **options)
    try:
        yield server.address
    finally:
        server.grpc.stop(None)


@contextlib.contextmanager
def listening(*program):
    """The address that a program prints."""
    with subprocess.Popen(list(map(str, program)), stdout=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("listening on 127.0.0.1:"), f"{program} did not start"
            yield line.split()[-1]
        finally:
            process.kill()


def outcomes(address, env, role="agent", **options):
    async def gather():
        return {outcome.rule: outcome async for outcome in suite.check(address, env, role, **options)}

    with mock.patch.object(rules, "TIMED_CALLS", 2):
        return asyncio.run(gather())


def having(verdict, found):
    return {name for name, outcome in found.items() if outcome.verdict == verdict}


@synchronous
async def spread3_score(address):
    """With that agent in every seat. Random play scores -26.5."""
    game, rows, score = open_built_in("spread3", {}), np.arange(200), 0
    batch = game.batch(len(rows), held_out=True)
    frame = batch.reset(rows, rows)
    async with connected(AgentClient, address, game.spec.seats[0]) as agent:
        while frame.active.any():
            answers = await together(agent.act(marlwire.Query(view), 0, "play") for view in frame.views)
            frame = batch.step(rows, [answer.actions for answer in answers])
            score += frame.rewards.mean()
    return score


class Forgetful:
    """A gate that changes stamps before a servicer's own gate sees them."""

    def __init__(self, gate, **fields):
        self.gate, self.lock, self.fields = gate, gate.lock, fields

    def apply(self, method, stamp, change):
        for name, value in self.fields.items():
            setattr(stamp, name, value)
        return self.gate.apply(method, stamp, change)


def blind(servicer, **fields):
    servicer.gate = Forgetful(servicer.gate, **fields)
    return servicer
