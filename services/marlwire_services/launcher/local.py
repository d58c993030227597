"""Starts services on free loopback ports, restarts those that are lost, and leaves no process behind."""

import asyncio
import contextlib
import itertools
import json
import os
import signal
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import grpc
import psutil

from marlwire import transport
from marlwire.calls import CHECK
from marlwire.errors import BadInput, Lost
from marlwire.v1.meter_pb2 import Endpoint
from marlwire_services.launcher import spawning
from marlwire_services.run_directory import file_name
from marlwire_services.topology import Service

START_DEADLINE_S = 120
STOP_DEADLINE_S = 10
ANSWER_DEADLINE_S = 10


@dataclass
class _Process:
    name: str
    services: list[Service]
    ports: list[int]
    """Those of its services, then that of their metrics; 0 until it has started."""


class LocalLauncher:
    """With `pack`, the services of a site share a process, a log and a metrics port.

    `tls_folder` holds the credentials with which the runners call outside services.
    """

    def __init__(self, logs: Path, family: str, pack: bool = False, tls_folder: Path | None = None) -> None:
        self.logs, self.family, self.pack, self.tls_folder = logs, family, pack, tls_folder
        self.pids: dict[str, int] = {}
        self.metrics: dict[str, str] = {}
        self._addresses: dict[str, str] = {}
        self._running: list[_Process] = []
        self._serials, self._lock = itertools.count(), asyncio.Lock()

    async def __aenter__(self) -> Self:
        self.logs.mkdir(exist_ok=True)
        await self._open()
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._close(STOP_DEADLINE_S)

    async def start(self, services: list[Service]) -> list[Endpoint]:
        """Those that were started before keep their addresses."""
        async with self._lock:
            groups: dict[str, list[Service]] = {}
            for service in services:
                if service.name not in self._addresses:
                    groups.setdefault(service.site if self.pack else service.name, []).append(service)
            await self._launch(
                [_Process(name, group, [0] * (len(group) + 1)) for name, group in groups.items()]
            )
        return [
            Endpoint(name=s.name, role=s.role, site=s.site, address=self._addresses[s.name]) for s in services
        ]

    async def revive(self) -> list[str]:
        """Restarts, empty and at the same addresses, the services that have died or do not answer."""
        async with self._lock:
            well = await asyncio.gather(*map(self._answers, self._running))
            lost = [process for process, fine in zip(self._running, well, strict=True) if not fine]
            try:
                if _is_running(self._forker.pid):
                    await self._launch(lost)
                    return sorted(_names(lost))
            except Lost:
                pass
            # The services do not outlive the fork server, so all of them start again under a new one.
            self._close(0)
            await self._open()
            await self._launch(self._running)
            return sorted(_names(self._running))

    async def _answers(self, process: _Process) -> bool:
        first = process.services[0].name
        async with transport.channel(self._addresses[first]) as channel:
            for _ in range(ANSWER_DEADLINE_S):
                if not _is_running(self.pids[first]):
                    break
                with contextlib.suppress(grpc.RpcError):
                    await transport.stub(channel, CHECK)(b"", timeout=1, wait_for_ready=True)
                    return True
        return False

    async def _open(self) -> None:
        self._forker = spawning.fork_server(self.family, self.logs / "launcher.log")
        reports = self._reports = asyncio.StreamReader()
        self._pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(reports), self._forker.stdout
        )

    def _close(self, patience_s: float) -> None:
        assert self._forker.stdin
        with contextlib.suppress(BrokenPipeError):
            self._forker.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._forker.wait(patience_s)
        # Whatever a user's game has started, too.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._forker.pid, signal.SIGKILL)
        self._forker.wait()
        self._pipe.close()

    async def _launch(self, processes: list[_Process]) -> None:
        waiting = {next(self._serials): process for process in processes}
        for serial, process in waiting.items():
            order = {
                "serial": serial,
                "log": str(self.logs / f"{file_name(process.name)}.log"),
                "services": list(map(asdict, process.services)),
                "ports": process.ports,
                "tls": self.tls_folder and str(self.tls_folder),
            }
            spawning.tell(self._forker, order)
        while waiting:
            if not (line := await self._next_report()):
                raise Lost(f"{_names(list(waiting.values()))[0]} did not start; see the logs in {self.logs}")
            report = json.loads(line)
            # Any other report is late, for an attempt that was given up.
            if report["serial"] in waiting:
                if "error" in report:
                    raise BadInput(report["error"])
                self._note(waiting.pop(report["serial"]), report["pid"], report["addresses"])

    async def _next_report(self) -> bytes:
        """Empty if none will come. A stopped service holds the pipe open after the fork server has died."""
        for _ in range(START_DEADLINE_S):
            with contextlib.suppress(TimeoutError):
                return await asyncio.wait_for(self._reports.readline(), 1)
            if not _is_running(self._forker.pid):
                break
        return b""

    def _note(self, process: _Process, pid: int, addresses: list[str]) -> None:
        if not any(process.ports):
            self._running.append(process)
        process.ports = [int(address.rpartition(":")[2]) for address in addresses]
        for name, address in zip(_names([process]), addresses, strict=False):
            self._addresses[name], self.pids[name], self.metrics[name] = address, pid, addresses[-1]


def _names(processes: list[_Process]) -> list[str]:
    return [service.name for process in processes for service in process.services]


def _is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_STOPPED)
    except psutil.NoSuchProcess:
        return False
