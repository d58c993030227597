import contextlib
import os
import signal

import psutil
import pytest

from support import (
    SMALL,
    alive,
    command,
    free_port,
    game,
    options,
    outside,
    started,
    summary,
    table,
    wait_until,
)

ENDLESS = SMALL | {"budget.rounds": 10**6, "rollout.episodes": 8, "wire.deadline_s": 5, "evaluation.every": 1}
ENDLESS |= {"checkpoint.recoveries": 0}


@contextlib.contextmanager
def running(out):
    """A run that has got going, and its services' pids. None of its processes may outlive it."""
    with started("run", "dapm", "--env", "spread2", "--out", out, *options(ENDLESS)) as process:
        wait_until(lambda: (out / "summary.json").exists() and "score" in summary(out))
        children = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
        assert len(children) == 11
        yield process, {service["name"]: service["pid"] for service in summary(out)["services"]}
        wait_until(lambda: not any(map(alive, children)), 20)


@pytest.mark.parametrize(
    ("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_no_process_outlives_a_signal(number, code, tmp_path):
    with running(tmp_path) as (process, pids):
        if number == signal.SIGKILL:
            os.kill(pids["agent_0"], signal.SIGSTOP)
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=60)[1]
        assert process.returncode == code
    assert summary(tmp_path)["status"] == ("running" if number == signal.SIGKILL else "stopped")
    assert len(table(tmp_path, "progress")) and (tmp_path / "policies/agent_1.safetensors").exists()


@pytest.mark.parametrize(
    ("name", "number", "cause"),
    [
        ("agent_1", signal.SIGKILL, "is unreachable"),
        ("agent_0.model.agent_1", signal.SIGSTOP, "did not answer"),
        ("agent_1.runner", signal.SIGSTOP, "did not answer"),
    ],
)
def test_a_service_that_dies_or_hangs_is_named_when_the_run_may_not_recover(name, number, cause, tmp_path):
    with running(tmp_path) as (process, pids):
        os.kill(pids[name], number)
        last = process.communicate(timeout=60)[1].splitlines()[-1]
    assert process.returncode == 1
    assert last.startswith(f"marlwire: {name} at 127.0.0.1:") and cause in last
    assert summary(tmp_path)["status"] == "failed"


def test_services_exit_when_the_fork_server_is_killed(tmp_path):
    with running(tmp_path) as (process, pids):
        psutil.Process(pids["agent_0"]).parent().kill()
        assert "is unreachable" in process.communicate(timeout=60)[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["dapn"], "the nearest is 'dapm'"),
        (["missing.yaml"], "missing.yaml: No such file"),
        (["dapm", "--seed", "x"], "--seed"),
        (["dapm", "--set", "seed"], "KEY=VALUE"),
        (["dapm", "--set", "query_rule.kind=relativ"], "the nearest is 'relative'"),
        (["dapm", "--set", "env_args.local_rate=1"], "the nearest is 'env_args.local_ratio'"),
        (["dapm", "--set", "partner_model.kind=json:JSONDecoder"], "not a subclass of marlwire.Agent"),
        (["dapm", "--set", "scripts.agent_0=droop"], "needs a voltage game"),
        (["dapm", "--agent", "agent_0=nowhere"], "HOST:PORT"),
        (["dapm", "--agent", "agent0=127.0.0.1:1"], "the nearest is 'agent_0'"),
        (["dapm", "--set", "rollout.episodes=1000000"], "the limit is 1,024 MiB; at most 172074 fit"),
        (["masac", "--env", "voltage33", "--set", "scripts.pv_0=droop"], "pv_0 is recurrent"),
        (["dapm", "--env", game("turns")], "simultaneous"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(arguments, cause, tmp_path):
    result = command("run", *arguments, "--out", "run", cwd=tmp_path)
    assert result.returncode != 0
    assert cause in result.stderr and len(result.stderr.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_an_absent_or_wrong_outside_agent_is_named(tmp_path):
    absent = f"127.0.0.1:{free_port()}"
    result = command(
        "run", "mappo", "--agent", f"agent_2={absent}", "--set", "wire.deadline_s=3", "--out", tmp_path
    )
    assert f"agent_2 at {absent} did not answer" in result.stderr
    with outside("Illegal") as address:
        result = command("run", "mappo", "--agent", f"agent_2={address}", "--out", tmp_path)
    assert (
        f"agent_2 at {address} gave a wrong answer to Act: actions: expected values in Discrete(5), not 9"
        in result.stderr
    )
    assert "Step" not in set(table(tmp_path, "ledger").method)


def test_a_run_is_never_overwritten(tmp_path):
    (tmp_path / "progress.csv").write_text("mine")
    result = command("run", "dapm", "--out", tmp_path)
    assert result.returncode == 2 and "already holds a run" in result.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("progress.csv", "mine")]
