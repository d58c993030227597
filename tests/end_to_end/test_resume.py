import os
import resource
import shutil
import signal

import pandas as pd
import pytest
import yaml

import marlwire
from marlwire_services import checkpoint
from support import (
    SMALL,
    TINY_PSRO,
    TINY_WORLD,
    command,
    game,
    options,
    outside,
    progress,
    rounds_done,
    started,
    summary,
    table,
    wait_until,
)

COMMON = SMALL | {"env": "spread2", "budget.rounds": 8, "evaluation.every": 1, "checkpoint.every_s": 0}
COMMON |= {"evaluation.film": False, "link.delay_ms": 2}
FEW = {"play.episodes": 4, "rollout.episodes": 4, "replay.updates": 1, "learner.batch": 16}
CASES = {
    # Episodes run on from round to round, in a game that cannot save its state, with a recurrent learner.
    "mappo": COMMON
    | {"env": game("wanderer"), "play": {"episodes": 6, "steps": 3}, "learner.algorithm": "impala"},
    "dapm": COMMON | {"rollout": {"episodes": 4, "steps": 10}, "query_rule.tolerance": 0.001},
    "dapm-paper": COMMON | FEW,
    "dyna-dapm": COMMON | TINY_WORLD | {"play": {"episodes": 2, "every": 3}},
    "dyna-psro-dapm": COMMON
    | TINY_PSRO
    | {"budget.rounds": 4, "psro.solver": "uniform", "psro.start": "latest"},
    "psro": COMMON | TINY_PSRO | {"budget.rounds": 4, "psro.solver": "uniform", "psro.initial": "gather"},
}


def launched(method, out):
    return started("run", method, "--out", out, *options(CASES[method]))


@pytest.mark.parametrize(
    ("method", "victim"),
    [
        ("mappo", "hub.environment"),
        ("dapm", "agent_0.model.agent_1"),
        ("dapm-paper", "agent_1.runner"),
        ("dyna-dapm", "agent_1"),
        ("dyna-psro-dapm", "player_0.world-model"),
        ("psro", "player_1.initial"),
    ],
)
def test_a_killed_service_and_then_a_killed_orchestrator_change_nothing(method, victim, tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    marlwire.run(method, out=whole, settings=CASES[method])
    with launched(method, broken) as process:
        wait_until(lambda: rounds_done(broken) >= 1)
        os.kill(next(s["pid"] for s in summary(broken)["services"] if s["name"] == victim), signal.SIGKILL)
        wait_until(lambda: "recoveries" in summary(broken))
        lost_at = rounds_done(broken)
        wait_until(lambda: rounds_done(broken) > lost_at)
        process.kill()
        process.wait()
    assert summary(broken)["status"] == "running"
    marlwire.resume(broken)
    pd.testing.assert_frame_equal(progress(whole), progress(broken), check_exact=True)
    for file in [*whole.glob("policies/*"), *whole.glob("[pm][ai][iyx]*.csv")]:
        assert file.read_bytes() == (broken / file.relative_to(whole)).read_bytes(), file
    assert "repeated" in set(table(broken, "ledger").purpose) - set(table(whole, "ledger").purpose)


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    """By SIGTERM, long before a checkpoint was due."""
    out = tmp_path_factory.mktemp("stopped") / "run"
    settings = COMMON | {
        "rollout.episodes": 4,
        "budget.rounds": 12,
        "checkpoint.every_s": 1000,
        "link.delay_ms": 20,
    }
    with started("run", "dapm", "--out", out, *options(settings)) as process:
        wait_until(lambda: rounds_done(out) >= 1)
        second = command("resume", out)
        process.terminate()
        assert process.wait() == 143
    assert second.returncode == 2 and "another orchestrator is running" in second.stderr
    return out


@pytest.fixture
def run(stopped, tmp_path):
    return shutil.copytree(stopped, tmp_path / "run")


def test_a_signal_leaves_a_checkpoint_of_the_last_round(stopped):
    assert summary(stopped)["status"] == "stopped"
    assert checkpoint.read(stopped / "checkpoint.zip").state["round"] == rounds_done(stopped) > 0


def truncate(run):
    os.truncate(run / "checkpoint.zip", 1000)


def from_another_run(run):
    saved = checkpoint.read(run / "checkpoint.zip")
    checkpoint.write(
        run / "checkpoint.zip", checkpoint.Checkpoint(saved.state | {"run_id": "other"}, saved.parts)
    )


def more_agents(run):
    settings = yaml.safe_load((run / "experiment.yaml").read_text())
    (run / "experiment.yaml").write_text(yaml.safe_dump(settings | {"env": "spread6"}))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (truncate, "truncated, damaged"),
        (from_another_run, "is from another run"),
        (more_agents, 'env is "spread2" and "spread6"'),
    ],
)
def test_a_wrong_checkpoint_or_experiment_is_refused_and_nothing_changes(damage, cause, run):
    damage(run)
    before = {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}
    result = command("resume", run)
    assert result.returncode == 2 and cause in result.stderr and len(result.stderr.splitlines()) == 1
    assert before == {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}


def test_a_write_that_finds_no_room_leaves_the_last_checkpoint(tmp_path):
    """A limit on the size of files stands in for a full disk. The replay buffer grows past it."""
    settings = COMMON | {"play.episodes": 32, "replay.updates": 1, "budget.rounds": 6, "pack": True}

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000))

    result = command("run", "masac", "--out", tmp_path, *options(settings), preexec_fn=limit)
    assert result.returncode == 1 and result.stderr.endswith("checkpoint.zip: File too large\n")
    assert checkpoint.read(tmp_path / "checkpoint.zip").state["round"] > 0 and not list(tmp_path.glob(".*"))
    assert marlwire.resume(tmp_path).summary["round"] == 6


def test_an_outside_learner_that_cannot_save_is_named_at_the_start(tmp_path):
    with outside("Forgetful") as address:
        settings = options(COMMON | {"budget.rounds": 1, "play.episodes": 2})
        result = command("run", "mappo", "--agent", f"agent_1={address}", "--out", tmp_path, *settings)
    assert result.stderr.startswith(f"mappo: agent_1 at {address} learns but cannot save")
    assert result.returncode == 0


def test_a_loss_that_always_recurs_ends_the_run(tmp_path):
    settings = SMALL | {"play.episodes": 1, "checkpoint.recoveries": 2, "pack": True}
    with pytest.raises(marlwire.MarlwireError, match=r"hub\.runner .* is unreachable"):
        marlwire.run("mappo", env=game("crashing"), out=tmp_path, settings=settings)
    assert (summary(tmp_path)["status"], summary(tmp_path)["recoveries"]) == ("failed", 2)
