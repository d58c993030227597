"""Imports the heavy libraries once, then forks a process for each order on its input.

The first line is no order: it names the family of games and the log.
It never opens a channel or a server itself, so its children start clean. When its input closes, as it does
however the launcher ends, it kills them; and they exit by themselves if it is killed first. An order
for a process that it has forked before replaces that one.
"""

import contextlib
import gc
import importlib
import json
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from marlwire import metrics, plugins
from marlwire.errors import BadInput, MarlwireError
from marlwire.server import Server
from marlwire.tls import Tls
from marlwire_services import roles

PRELOAD = (
    "agent.built_in",
    "partner_model",
    "environment.servicer",
    "runner.servicer",
    "world_model.servicer",
)
BIND_TRIES = 100
T = TypeVar("T")


def main() -> None:
    reports = os.dup(1)
    os.dup2(2, 1)
    gc.disable()
    try:
        for module in PRELOAD:
            importlib.import_module(f"marlwire_services.{module}")
    finally:
        # The log may be named only now, and an import's failure belongs in it.
        run = json.loads(sys.stdin.readline())
        _log_to(run["log"])
    if run["family"] == "voltage":
        importlib.import_module("marlwire_envs.voltage.feeder").mapdn_feeder()
    # Frozen objects are never touched by the collector, so their pages stay shared.
    gc.freeze()
    gc.enable()
    lifeline, held = os.pipe()
    children: dict[str, int] = {}
    try:
        for line in sys.stdin:
            order = json.loads(line)
            if (name := order["services"][0]["name"]) in children:
                _end([children.pop(name)])
            if pid := os.fork():
                children[name] = pid
                continue
            try:
                os.close(held)
                _host(order, reports, lifeline)
            finally:
                os._exit(0)
    finally:
        _end(list(children.values()))
    os._exit(0)


def _log_to(path: str) -> None:
    with open(path, "ab") as log:
        for stream in (1, 2):
            os.dup2(log.fileno(), stream)


def _end(pids: list[int]) -> None:
    for pid in pids:
        os.kill(pid, signal.SIGKILL)
    for pid in pids:
        os.waitpid(pid, 0)


def _host(order: dict[str, Any], reports: int, lifeline: int) -> None:
    """Serves the ordered services, and reports their addresses or why they have none."""
    _log_to(order["log"])
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    report = {"serial": order["serial"], "pid": os.getpid()}
    servers, sources, stack = [], [], contextlib.ExitStack()
    try:
        for service, port in zip(order["services"], order["ports"], strict=False):
            servicer = roles.servicer(service["role"], service["own_code"])
            if order["tls"] and service["role"] == "runner":
                servicer.caller_tls = Tls.load(order["tls"])
            servers.append(_bound(partial(Server, servicer, port=port)))
            sources.append(metrics.Source(service["name"], service["role"], servicer.made, servicer.served))
            print(f"{service['name']} ({service['role']}) is listening on {servers[-1].address}")
        scraped = _bound(lambda: stack.enter_context(metrics.exported(sources, port=order["ports"][-1])))
        report["addresses"] = [*(server.address for server in servers), scraped]
    except Exception as error:
        traceback.print_exc()
        report["error"] = (str(error) if isinstance(error, MarlwireError) else plugins.describe(error))[:500]
    with contextlib.suppress(BrokenPipeError):
        os.write(reports, json.dumps(report).encode() + b"\n")
    os.read(lifeline, 1)


def _bound(listen: Callable[[], T]) -> T:
    """A process that was killed a moment ago may still hold the port."""
    for _ in range(BIND_TRIES):
        with contextlib.suppress(BadInput):
            return listen()
        time.sleep(0.05)
    return listen()


if __name__ == "__main__":
    main()
