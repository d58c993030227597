"""Timing marlwire as a user calls it, and keeping the rows. Each benchmark takes a folder for its CSV."""

import contextlib
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from importlib.metadata import version
from pathlib import Path

import psutil

from marlwire_services import run_directory, tables, terminal
from marlwire_services.sweep import machine

sys.path.append(str(Path(__file__).parents[1]))
from support import MARLWIRE, ROOT, options, summary

INTERFACES = ("command line", "Python")
ONE_EVALUATION = {"evaluation.every": 10**6, "evaluation.episodes": 16, "evaluation.film": False}
UP = "services are up"
FROM_PYTHON = f"""
import json, sys, types, marlwire
watch = dict(started=lambda *_: print({UP!r}, file=sys.stderr), advanced=lambda *_: None, say=print)
_, call, target, keywords = sys.argv
getattr(marlwire, call)(target, observer=types.SimpleNamespace(**watch), **json.loads(keywords))
"""
WATCHING_SHARE = 0.05
"""Of one core. Reading a process's PSS takes milliseconds."""


def publish(name, measure):
    """`measure` yields the rows of NAME.csv, which is written only once they are all there."""
    folder, rows = Path(*sys.argv[1:2] or [ROOT, "results", "bench"]), list(measure())
    terminal.show({name: rows})
    folder.mkdir(parents=True, exist_ok=True)
    tables.write(folder / f"{name}.csv", rows)
    versions = {library: version(library) for library in run_directory.LIBRARIES}
    tables.write(folder / "machine.csv", [machine.describe() | versions])


def median_seconds(call, repeat, timer=time.perf_counter):
    return statistics.median(timeit.repeat(call, timer=timer, number=1, repeat=repeat))


def command_seconds(command, repeat):
    return median_seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), repeat)


@contextlib.contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def run_command(method, settings, out, interface="command line"):
    if interface == "Python":
        return _python("run", method, settings=settings, out=str(out))
    return [*MARLWIRE, "run", method, "--out", out, *options(settings)]


def resume_command(run, interface):
    return _python("resume", run) if interface == "Python" else [*MARLWIRE, "resume", run]


def _python(*arguments, **keywords):
    return [sys.executable, "-c", FROM_PYTHON, *arguments, json.dumps(keywords)]


@contextlib.contextmanager
def under_way(command):
    """The process, and the seconds from the command to its first step."""
    began = time.perf_counter()
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            first = process.stderr.readline()
            assert UP in first, first + process.stderr.read()
            yield process, time.perf_counter() - began
        finally:
            if process.poll() is None:
                process.terminate()


def timed_run(method, settings, interface="command line", memory=False):
    """Training seconds lie between start-up and the end of the last evaluation; CPU seconds are of it all."""
    settings = ONE_EVALUATION | settings | ({"metrics.linger_s": 600} if memory else {})
    with scratch() as out:
        cpu = _children_cpu_seconds()
        with under_way(run_command(method, settings, out, interface)) as (process, up):
            peak_mb = _peak_mb(process, out) if memory else None
            said = process.communicate()[1]
        run = summary(out)
    assert run["status"] == "finished", said
    training = run["seconds"] - run["start_up_seconds"]
    return {
        "processes": len({service["pid"] for service in run["services"]}),
        "real_steps": run["real_steps"],
        "seconds_to_first_step": up,
        "training_seconds": training,
        "cpu_seconds": _children_cpu_seconds() - cpu,
        "real_steps_per_second": run["real_steps"] / training,
        "model_steps_per_second": run["model_steps"] / training or None,
        "queries_per_second": run["partner_queries"] / training,
        "peak_mb": peak_mb,
    }


def described(settings):
    return " ".join(f"{key}={json.dumps(value)}" for key, value in settings.items())


def _children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _peak_mb(process, run):
    """Samples the PSS of all the run's processes, for the last time as they linger, and then ends them."""
    peak, due, running = 0, 0, True
    while running:
        running = process.poll() is None and summary(run)["status"] == "running"
        if time.monotonic() > due or not running:
            began = time.process_time()
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
            due = time.monotonic() + (time.process_time() - began) / WATCHING_SHARE
        time.sleep(0.1)
    if process.poll() is None:
        process.terminate()
    return peak / 1e6
