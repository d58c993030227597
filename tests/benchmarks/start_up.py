"""Seconds from a command to its answer, or to a run's first step."""

import sys
import time

import harness

from support import MARLWIRE, served

ANSWERS = {
    "marlwire --help": [*MARLWIRE, "--help"],
    "marlwire list": [*MARLWIRE, "list"],
    "from marlwire import Agent, serve": [sys.executable, "-c", "from marlwire import Agent, serve"],
}


def measure():
    for name, command in ANSWERS.items():
        yield {
            "command": name,
            "until": "it ends",
            "tries": 5,
            "seconds": harness.command_seconds(command, 5),
        }
    began = time.perf_counter()
    with served("environment"):
        seconds = time.perf_counter() - began
    yield {"command": "marlwire serve environment", "until": "it listens", "tries": 1, "seconds": seconds}
    for name, interface in zip(
        ("marlwire run dapm", 'marlwire.run("dapm")'), harness.INTERFACES, strict=True
    ):
        seconds = harness.timed_run("dapm", {"budget.rounds": 1}, interface)["seconds_to_first_step"]
        yield {"command": name, "until": "its first step", "tries": 1, "seconds": seconds}


if __name__ == "__main__":
    harness.publish("start_up", measure)
