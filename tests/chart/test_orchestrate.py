"""`marlwire orchestrate`, among services that it did not start."""

import json
import os

import pytest

from marlwire_services import run_directory
from support import command, free_port, served, summary

SERVICES = {"hub.environment": "environment", "hub.runner": "runner", "agent_0": "agent", "agent_1": "agent"}
EXPERIMENT = {"method": "scripted", "env": "spread2", "evaluation": {"episodes": 2, "film": False}}


@pytest.fixture(scope="module")
def book():
    plan = [{"name": name, "role": role, "port": free_port()} for name, role in SERVICES.items()]
    with served("--plan", json.dumps(plan)):
        yield {entry["name"]: f"127.0.0.1:{entry['port']}" for entry in plan}


@pytest.fixture
def orchestrate(tmp_path, book):
    def run(*arguments, book=book, seats=None, **changes):
        for name, content in {"experiment": EXPERIMENT | changes, "book": book, "seats": seats}.items():
            (tmp_path / f"{name}.yaml").write_text(json.dumps(content))
        files = ["experiment.yaml", "--out=run", "--book=book.yaml", "--seats=seats.yaml"]
        return command("orchestrate", *files, *arguments, cwd=tmp_path)

    (tmp_path / "run").mkdir()
    return run


def test_it_starts_after_a_false_start_and_does_not_run_twice(orchestrate, book, tmp_path):
    (tmp_path / "run/experiment.yaml").write_text("method: scripted")
    assert orchestrate(seats={"agent_1": f"{book['agent_1']} 1"}).returncode == 0
    finished = summary(tmp_path / "run")
    assert (finished["status"], finished["outside"]) == ("finished", {"agent_1": book["agent_1"]})

    again, changed = orchestrate(), orchestrate(seed=1)
    assert (again.returncode, again.stdout) == (0, "The run in run has finished already\n")
    assert changed.returncode == 2 and "seed is 0 and 1" in changed.stderr
    assert summary(tmp_path / "run") == finished

    (tmp_path / "run/summary.json").unlink()
    assert "already holds a run" in orchestrate().stderr and (tmp_path / "run/returns.csv").exists()


def test_a_service_that_is_not_in_the_book_is_bad_input(orchestrate, book):
    result = orchestrate(book={name: address for name, address in book.items() if name != "agent_1"})
    assert result.returncode == 2 and "no address for agent_1" in result.stderr


def test_an_absent_agent_is_named_and_worth_another_attempt(orchestrate):
    result = orchestrate(seats={"agent_1": f"127.0.0.1:{free_port()}"}, wire={"deadline_s": 2})
    assert result.returncode == 1 and "agent_1 at 127.0.0.1" in result.stderr


def test_a_second_orchestrator_is_refused(orchestrate, tmp_path):
    held = run_directory.lock(tmp_path / "run")
    result = orchestrate("--wait-s=0.3")
    os.close(held)
    assert result.returncode == 2 and "another orchestrator" in result.stderr
