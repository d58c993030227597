"""Starting a fork server. This module loads no library, so a command can do that before it loads its own."""

import atexit
import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

from marlwire_services.launcher import TUNING

_early: list[subprocess.Popen[bytes]] = []


def head_start() -> None:
    """Starts the next fork server now, so that it loads torch while this process gets ready."""
    _early.append(process := _spawn())
    atexit.register(process.kill)


def fork_server(family: str, log: Path) -> subprocess.Popen[bytes]:
    process = _early.pop() if _early else _spawn()
    tell(process, {"family": family, "log": str(log)})
    return process


def tell(process: subprocess.Popen[bytes], order: object) -> None:
    """If it has died, the lack of an answer will show that."""
    assert process.stdin
    with contextlib.suppress(BrokenPipeError):
        process.stdin.write(json.dumps(order).encode() + b"\n")
        process.stdin.flush()


def _spawn() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-u", "-P", "-m", "marlwire_services.launcher.fork_server"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | TUNING | {"PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)},
        # Ctrl-C reaches the orchestrator alone, which can then close the run.
        start_new_session=True,
    )
