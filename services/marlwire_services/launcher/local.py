"""Starts services on free loopback ports, and leaves no process behind."""

import asyncio
import contextlib
import json
import os
import signal
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Self

from marlwire.errors import BadInput, MarlwireError
from marlwire.v1.meter_pb2 import Endpoint
from marlwire_services.launcher import TUNING
from marlwire_services.run_directory import file_name
from marlwire_services.topology import Service

START_DEADLINE_S = 120
STOP_DEADLINE_S = 10


class LocalLauncher:
    """With `pack`, the services of a site share a process and a log."""

    def __init__(self, logs: Path, family: str, pack: bool = False, tls_folder: Path | None = None) -> None:
        self.logs, self.family, self.pack, self.tls_folder = logs, family, pack, tls_folder
        self.pids: dict[str, int] = {}

    async def __aenter__(self) -> Self:
        self.logs.mkdir(exist_ok=True)
        with (self.logs / "launcher.log").open("ab") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-u", "-P", "-m", "marlwire_services.launcher.fork_server", self.family],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | TUNING | {"PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)},
                # Ctrl-C reaches the orchestrator alone, which can then close the run.
                start_new_session=True,
            )
        self._reports = asyncio.StreamReader()
        self._pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(self._reports), self._process.stdout
        )
        return self

    async def __aexit__(self, *exception: object) -> None:
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(STOP_DEADLINE_S)
        # Whatever a user's game has started, too.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._pipe.close()

    async def start(self, services: list[Service]) -> list[Endpoint]:
        assert self._process.stdin
        processes: dict[str, list[Service]] = {}
        for service in services:
            processes.setdefault(service.site if self.pack else service.name, []).append(service)
        with contextlib.suppress(BrokenPipeError):
            for name, members in processes.items():
                order = {
                    "log": str(self.logs / f"{file_name(name)}.log"),
                    "services": list(map(asdict, members)),
                    "tls": self.tls_folder and str(self.tls_folder),
                }
                self._process.stdin.write(json.dumps(order).encode() + b"\n")
                self._process.stdin.flush()
        addresses: dict[str, str] = {}
        while waiting := [service.name for service in services if service.name not in addresses]:
            try:
                report = json.loads(await asyncio.wait_for(self._reports.readline(), START_DEADLINE_S))
            except (TimeoutError, ValueError):
                raise MarlwireError(f"{waiting[0]} did not start; see the logs in {self.logs}") from None
            if "error" in report:
                raise BadInput(report["error"])
            addresses[report["name"]], self.pids[report["name"]] = report["address"], report["pid"]
        return [Endpoint(name=s.name, role=s.role, site=s.site, address=addresses[s.name]) for s in services]
