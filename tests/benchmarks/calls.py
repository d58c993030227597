"""One `Act` call to a served PPO agent of `spread3`, beside a bare gRPC echo, in interleaved bursts.

`echo` is a stock gRPC server that returns the bytes of the same request, called from a stock asyncio channel
with no deadline. `raw` calls the agent likewise, with a request that is serialised already. `client` is
`AgentClient.act`, from arrays to checked arrays, as a unary call: that is how outside agents and other hosts
are called. `client on a line` is the same over an open stream, as between a run's services on one machine,
and `echo on a stream` is its own floor. The forward pass is timed inside the server as it answers, and
`*_to_echo` compares the rest with the unary echo. CPU time is that of both processes; figures are medians.
"""

import multiprocessing
import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from marlwire_services.launcher import tune_this_process

tune_this_process()

import grpc  # noqa: E402
import numpy as np  # noqa: E402
import uvloop  # noqa: E402
from clocks import cpu_s  # noqa: E402
from harness import publish  # noqa: E402

from marlwire import Query, Setup, codec  # noqa: E402
from marlwire.agent_client import AgentClient  # noqa: E402
from marlwire.calls import Caller  # noqa: E402
from marlwire.v1.agent_pb2 import ActRequest  # noqa: E402
from marlwire.v1.meter_pb2 import Endpoint  # noqa: E402
from marlwire_envs.catalogue import open_built_in  # noqa: E402

BURSTS, CALLS = 15, {1: 60, 256: 30, 4096: 8}
"""The calls in a burst, by rows."""


def serve_echo(pipe):
    echo = {
        "Echo": grpc.unary_unary_rpc_method_handler(lambda request, context: request),
        "Stream": grpc.stream_stream_rpc_method_handler(lambda requests, context: requests),
    }
    server = grpc.server(ThreadPoolExecutor(4), [grpc.method_handlers_generic_handler("bare", echo)])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    pipe.send(f"127.0.0.1:{port}")
    server.wait_for_termination()


def serve_agent(pipe, forward):
    from marlwire.server import Server
    from marlwire_services import roles
    from marlwire_services.learning.policy import Policy

    def timed(policy, query, act=Policy.act):
        wall, cpu = time.perf_counter(), time.thread_time()
        answer = act(policy, query)
        forward[0] += time.thread_time() - cpu
        forward[1] += time.perf_counter() - wall
        return answer

    Policy.act = timed
    server = Server(roles.servicer("agent"))
    pipe.send(server.address)
    server.grpc.wait_for_termination()


def start(serve, *arguments):
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=serve, args=(theirs, *arguments), daemon=True)
    process.start()
    theirs.close()
    return process.pid, ours.recv()


def stock(address):
    return grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)])


async def burst(call, pid, forward, calls):
    """Microseconds a call: CPU and wall time, then the forward pass's share of each."""

    def clocks():
        return np.array([time.process_time() + cpu_s(pid), time.perf_counter(), *forward])

    before = clocks()
    for _ in range(calls):
        await call()
    return (clocks() - before) * 1e6 / calls


async def measure(rows, echo, served, forward):
    game = open_built_in("spread3", {})
    view = game.batch(rows, False).reset(np.arange(rows), np.arange(rows)).views[0]
    endpoint, seat = Endpoint(name="agent", site="partner", address=served[1]), game.spec.seats[0]
    agent, lined = (AgentClient(Caller(keeps_lines=kept), endpoint, seat) for kept in (False, True))
    await agent.configure(Setup(game.spec.seats, 0))
    request = ActRequest(versions=[0], seed=1)
    codec.put_view(request.view, view)
    data = request.SerializeToString()
    near, far = stock(echo[1]), stock(served[1])
    bare, stream = near.unary_unary("/bare/Echo"), near.stream_stream("/bare/Stream")()
    raw = far.unary_unary("/marlwire.v1.AgentService/Act")

    async def streamed():
        await stream.write(data)
        await stream.read()

    ways = {
        "echo": (lambda: bare(data), echo[0]),
        "raw": (lambda: raw(data), served[0]),
        "client": (lambda: agent.act(Query(view, 1), 0, "play"), served[0]),
        "echo on a stream": (streamed, echo[0]),
        "client on a line": (lambda: lined.act(Query(view, 1), 0, "play"), served[0]),
    }
    bursts = defaultdict(list)
    for _ in range(1 + BURSTS):
        for way, (call, pid) in ways.items():
            bursts[way].append(await burst(call, pid, forward, CALLS[rows]))
    for opened in (agent, lined, near, far):
        await opened.close()
    for way in ways:
        times, echoes = np.array(bursts[way][1:]), np.array(bursts["echo"][1:])
        rest = times[:, :2] - times[:, 2:]
        row = {"rows": rows, "interface": way, "request_bytes": len(data)}
        for i, clock in enumerate(("cpu", "wall")):
            spans = {f"{clock}_us": times[:, i], f"forward_{clock}_us": times[:, 2 + i]}
            row |= {name: round(statistics.median(values)) for name, values in spans.items()}
            row[f"{clock}_to_echo"] = round(statistics.median(rest[:, i] / echoes[:, i]), 2)
        yield row


async def main(*servers):
    return [row for rows in CALLS async for row in measure(rows, *servers)]


if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    forward = multiprocessing.RawArray("d", 2)
    publish("calls", lambda: uvloop.run(main(start(serve_echo), start(serve_agent, forward), forward)))
