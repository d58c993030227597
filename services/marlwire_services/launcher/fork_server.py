"""Imports the heavy libraries once, then forks a process for each line on its input.

It never opens a channel or a server itself, so its children start clean. When its input closes, as it does
however the launcher ends, it kills them; and they exit by themselves if it is killed first.
"""

import contextlib
import gc
import importlib
import json
import os
import signal
import sys
import traceback
from typing import Any

from marlwire import plugins
from marlwire.errors import MarlwireError
from marlwire.server import Server
from marlwire.tls import Tls
from marlwire_services import roles

PRELOAD = ("agent.built_in", "partner_model", "environment.servicer", "runner.servicer")


def main(family: str) -> None:
    reports = os.dup(1)
    os.dup2(2, 1)
    gc.disable()
    for module in PRELOAD:
        importlib.import_module(f"marlwire_services.{module}")
    if family == "voltage":
        importlib.import_module("marlwire_envs.voltage.feeder").mapdn_feeder()
    # Frozen objects are never touched by the collector, so their pages stay shared.
    gc.freeze()
    gc.enable()
    lifeline, held = os.pipe()
    children = []
    try:
        for line in sys.stdin:
            if pid := os.fork():
                children.append(pid)
                continue
            try:
                os.close(held)
                _host(json.loads(line), reports, lifeline)
            finally:
                os._exit(0)
    finally:
        for pid in children:
            os.kill(pid, signal.SIGKILL)
        for pid in children:
            os.waitpid(pid, 0)
    os._exit(0)


def _host(order: dict[str, Any], reports: int, lifeline: int) -> None:
    """Serves the ordered services, and reports each one's address or why it has none."""
    log = os.open(order["log"], os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
    for source, stream in ((os.open(os.devnull, os.O_RDONLY), 0), (log, 1), (log, 2)):
        os.dup2(source, stream)
    servers = []
    for service in order["services"]:
        report = {"name": service["name"], "pid": os.getpid()}
        try:
            servicer = roles.servicer(service["role"], service["own_code"])
            if order["tls"] and service["role"] == "runner":
                servicer.caller_tls = Tls.load(order["tls"])
            servers.append(Server(servicer))
            report["address"] = servers[-1].address
            print(f"{service['name']} ({service['role']}) is listening on {report['address']}")
        except Exception as error:
            traceback.print_exc()
            report["error"] = (str(error) if isinstance(error, MarlwireError) else plugins.describe(error))[
                :500
            ]
        with contextlib.suppress(BrokenPipeError):
            os.write(reports, json.dumps(report).encode() + b"\n")
    os.read(lifeline, 1)


if __name__ == "__main__":
    main(sys.argv[1])
