"""A reader's terminal, in a scratch copy of the clone. It listens on loopback alone, and on free ports."""

import collections
import contextlib
import itertools
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from support import ROOT, free_port, wait_until

PORT = re.compile(r"(127\.0\.0\.1:|port\"?[ =:]+)(\d{4,5})\b")
READY = re.compile("listening on|services are up")
LINKED = ("charts", "clients", "studies")


@contextlib.contextmanager
def warm_variables():
    """The environment in which `python` and `marlwire` are those of `warm.py`."""
    with tempfile.TemporaryDirectory() as folder:
        server = [Path(__file__).with_name("warm.py"), f"{folder}/socket"]
        python = f"{sys.executable} -I -S '{server[0]}' '{server[1]}'"
        for name, program in {"python": python, "marlwire": f"{python} -m marlwire_services"}.items():
            Path(folder, name).write_text(f'#!/bin/sh\nexec {program} "$@"\n')
            Path(folder, name).chmod(0o700)
        with subprocess.Popen([sys.executable, "-u", "-P", *server], stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout.readline() == b"ready\n"
                yield os.environ | {
                    "PATH": f"{folder}:{os.environ['PATH']}",
                    "WARM_PYTHON": f"{folder}/python",
                }
            finally:
                process.kill()


class Shell(contextlib.ExitStack):
    """Whatever it has started ends with it."""

    def __init__(self, folder, variables):
        super().__init__()
        self.folder, self.variables = folder, variables
        self.ports, self.numbers = collections.defaultdict(free_port), itertools.count()
        self.jobs = []
        for name in LINKED:
            (folder / name).symlink_to(ROOT / name)
        (folder / "examples").mkdir()
        for example in ROOT.glob("examples/*.*"):
            self.write(f"examples/{example.name}", example.read_text())

    def local(self, text):
        text = text.replace("0.0.0.0", "127.0.0.1")
        return PORT.sub(lambda found: f"{found[1]}{self.ports[found[2]]}", text)

    def write(self, name, text):
        (self.folder / name).write_text(self.local(text))

    def run(self, line):
        """What it printed. It must succeed."""
        process, log = self._begin(line, self.variables)
        assert process.wait(300) == 0, f"{line}\n{log.read_text()}"
        return log.read_text()

    def start(self, line):
        """Leaves it running, once it has said that it is ready."""
        process, log = self._begin(line, self.variables | {"ENDLESS": "1"})
        wait_until(lambda: process.poll() is not None or READY.search(log.read_text()))
        self.jobs.append((line, process, log))
        self.check_jobs()

    def interrupt(self):
        """The job that was started last."""
        _, process, _ = self.jobs.pop()
        process.terminate()
        process.wait(60)

    def check_jobs(self):
        for line, process, log in self.jobs:
            assert process.poll() is None, f"{line} has ended\n{log.read_text()}"

    def _begin(self, line, variables):
        with (log := self.folder / f"{next(self.numbers)}.log").open("wb") as out:
            streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": out}
            process = subprocess.Popen(
                ["bash", "-ec", self.local(line)], cwd=self.folder, env=variables, process_group=0, **streams
            )
        self.enter_context(process)
        self.callback(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
        return process, log
