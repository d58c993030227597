"""Real processes and sockets for the tests."""

import asyncio
import contextlib
import functools
import json
import random
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pandas as pd
import psutil

from marlwire.calls import Caller
from marlwire.v1.meter_pb2 import Endpoint

ROOT = Path(__file__).parent.parent
MARLWIRE = [sys.executable, "-m", "marlwire_services"]
SMALL = {"evaluation.episodes": 8, "learner.hidden": [16]}
TINY_WORLD = {
    "world_model": {"updates": 3, "first_updates": 0, "width": 16, "memory": 4, "batch": 4, "steps": 3},
    "planning.episodes": 8,
    "partner_model": {"hidden": [16], "updates": 2},
    "query_rule": {"probes": 8, "min_probes": 4, "max_probes": 16},
}
TINY_RESPONSES = SMALL | {
    "env": "harvest-timer",
    "env_args.max_steps": 10,
    "psro": {"response_steps": 80, "first_steps": 80, "payoff_episodes": 4},
    "rollout": {"episodes": 4, "steps": 10},
    "learner.epochs": 1,
    "evaluation.film": False,
}
TINY_PSRO = (
    TINY_RESPONSES | TINY_WORLD | {"world_model.refit": 1, "planning.warm_start": 2, "planning.concurrent": 1}
)


def game(name):
    return f"{ROOT}/tests/games.py:{name}"


def options(settings):
    return [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]


def command(*arguments, **popen):
    return subprocess.run(
        [*MARLWIRE, *map(str, arguments)], capture_output=True, text=True, timeout=300, **popen
    )


@contextlib.contextmanager
def started(*arguments, **popen):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*MARLWIRE, *map(str, arguments)], **pipes, **popen) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def served(*arguments, **popen):
    """The address of `marlwire serve ...`."""
    with started("serve", *arguments, **popen) as process:
        line = process.stdout.readline()
        assert line.startswith("listening on"), process.stderr.read()
        yield line.split()[-1]


def outside(name, *arguments):
    """The address of an agent of `tests/agents.py`."""
    return served("agent", "--load", f"{ROOT}/tests/agents.py:{name}", *arguments)


@contextlib.asynccontextmanager
async def connected(kind, address, *arguments, caller=None):
    client = kind(caller or Caller(), Endpoint(name="service", address=address, outside=True), *arguments)
    try:
        yield client
    finally:
        await client.close()


def synchronous(test):
    """Lets pytest run an async test."""
    return functools.wraps(test)(lambda *args, **kwargs: asyncio.run(test(*args, **kwargs)))


def table(run, name):
    return pd.read_csv(Path(run) / f"{name}.csv")


def summary(run):
    return json.loads((Path(run) / "summary.json").read_text())


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Relay:
    """Passes TCP on to `target`, and counts the bytes both ways."""

    def __init__(self, target, jitter_s=0):
        self.jitter_s = jitter_s
        host, port = target.rsplit(":", 1)
        self.target, self.sizes = (host, int(port)), []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, far = self.listener.accept()[0], socket.create_connection(self.target)
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink):
        with contextlib.suppress(OSError), source:
            while data := source.recv(2**16):
                self.sizes.append(len(data))
                time.sleep(self.jitter_s * random.random())
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


def progress(run):
    """What one seed must repeat."""
    return table(run, "progress").drop(columns="seconds")


def rounds_done(run):
    return summary(run).get("round", 0) if (Path(run) / "summary.json").exists() else 0
