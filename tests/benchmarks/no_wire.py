"""A run with no wire, as the limit: the same orchestrator, play loop, servicers and seeds, in one thread.

A call is a function call, and arrays pass by reference. That leaves out sockets, HTTP/2, serialisation, other
processes and threads, asyncio's tasks, deadlines, stamps and the count of bytes. The request objects, the
checks of their content, the count of rows, and the run directory stay. `wire.py` compares the two.
"""

import argparse
import itertools
import sys
import tempfile
from pathlib import Path

from marlwire_services.launcher import tune_this_process

tune_this_process()

from grpc_health.v1.health_pb2 import HealthCheckResponse  # noqa: E402

from marlwire import calls, tensors, transport  # noqa: E402
from marlwire.meter import Key  # noqa: E402
from marlwire.v1.meter_pb2 import Endpoint  # noqa: E402
from marlwire.v1.tensor_pb2 import Tensor  # noqa: E402
from marlwire_services import api, opening, roles  # noqa: E402
from marlwire_services.conduct import Venue, conduct  # noqa: E402
from marlwire_services.experiment import loading  # noqa: E402
from marlwire_services.orchestrator.roster import Roster  # noqa: E402
from marlwire_services.runner.servicer import RunnerServicer  # noqa: E402

servicers, arrays, tickets = {}, {}, itertools.count()


class InProcess:
    """A launcher whose services are objects."""

    def __init__(self):
        self.pids, self.metrics = {}, {}

    async def start(self, services):
        servicers.update({s.name: roles.servicer(s.role, s.own_code) for s in services})
        return [Endpoint(name=s.name, role=s.role, site=s.site, address=s.name) for s in services]


class NoChannel:
    def __init__(self, *address):
        pass

    async def close(self):
        pass


async def call(client, name, request, purpose, wait_for_ready=False):
    if name == "Check":
        return HealthCheckResponse(status=HealthCheckResponse.SERVING)
    response = getattr(servicers[client.callee.name], name)(request)
    key = Key(client.caller.name, client.callee.name, client.link, name, purpose)
    client.caller.meter.answered(key, request, 0, 0, 0)
    return response


async def in_turn(jobs):
    return [await job for job in jobs]


def finish(runner, work):
    """Nothing waits for anything, so a coroutine ends at its first step."""
    try:
        work.send(None)
    except StopIteration as stop:
        return stop.value
    raise RuntimeError("something waited")


def lend(array, into=None):
    tensor = Tensor() if into is None else into
    tensor.shape.extend(array.shape)
    tensor.data = ticket = b"%d" % next(tickets)
    arrays[ticket] = array
    return tensor


def collect(tensor):
    return arrays.pop(tensor.data)


def cut_the_wire():
    """For the rest of this process's life."""
    calls.Client.call, RunnerServicer._run = call, finish
    swaps = {
        id(calls.together): in_turn,
        id(tensors.encode): lend,
        id(tensors.decode): collect,
        id(transport.channel): NoChannel,
    }
    for name, module in list(sys.modules.items()):
        if name.startswith("marlwire"):
            vars(module).update({k: swaps[id(v)] for k, v in vars(module).items() if id(v) in swaps})


def run(method, out, settings, observer=None):
    """Like `marlwire.run`."""
    cut_the_wire()
    opened = opening.new(loading.load(method, settings), Path(out), Roster({}, {}))
    return api.complete(conduct(opened, observer, Venue(launcher=InProcess())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Prints the last evaluation of a run with no wire.")
    parser.add_argument("method", nargs="?", default="mappo")
    parser.add_argument("--env", default="spread3")
    parser.add_argument("--rounds", type=int, default=20)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        print(run(given.method, folder, {"env": given.env, "budget.rounds": given.rounds}).progress[-1])
