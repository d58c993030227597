import pandas as pd
import pytest

import marlwire
from marlwire_services import seats_file
from marlwire_services.seats_file import Wish
from support import (
    SMALL,
    TINY_RESPONSES,
    TINY_WORLD,
    command,
    free_port,
    options,
    outside,
    progress,
    rounds_done,
    served,
    started,
    summary,
    table,
    wait_until,
)


class Asker:
    """An observer that asks for a swap after a given round."""

    def __init__(self, run, after, *wishes):
        self.run, self.after, self.wishes = run, after, wishes

    def advanced(self, progress, evaluation):
        if evaluation and evaluation["round"] == self.after:
            seats_file.write(self.run / "seats.yaml", [Wish(*wish) for wish in self.wishes])

    def started(self, *arguments):
        pass

    say = started


def test_after_a_swap_the_error_jumps_queries_rise_and_both_settle(tmp_path):
    with outside("Chaser") as address:
        asker = Asker(tmp_path, 6, ("agent_2", address))
        marlwire.run("dapm", rounds=18, out=tmp_path, observer=asker, settings={"evaluation.episodes": 8})
    pairs = (
        table(tmp_path, "pairs")
        .query("partner == 'agent_2'")
        .groupby("round")[["first_error", "probes"]]
        .mean()
    )
    before, after, settled = pairs.loc[4:6].mean(), pairs.loc[7], pairs.loc[16:].mean()
    assert after.first_error > 1.5 * max(before.first_error, settled.first_error)
    assert after.probes > 1.5 * max(before.probes, settled.probes)
    assert table(tmp_path, "swaps")[["round", "name", "outcome"]].values.tolist() == [
        [6, "Chaser", "swapped"]
    ]
    assert summary(tmp_path)["seats"][2]["name"] == "Chaser"


def test_the_command_swaps_a_live_run_which_outlasts_bad_newcomers_and_resumes(tmp_path):
    settings = SMALL | {"env": "spread2", "play.episodes": 2, "evaluation.every": 1, "budget.rounds": 10**6}
    with outside("Illegal") as bad, outside("Unseeded") as good:
        with started("run", "mappo", "--out", tmp_path, *options(settings | {"link.delay_ms": 5})) as process:
            wait_until(lambda: rounds_done(tmp_path))
            absent = command("swap", tmp_path, f"agent_1=127.0.0.1:{free_port()}")
            refused, taken = (command("swap", tmp_path, f"agent_1={address}") for address in (bad, good))
            again = command("swap", tmp_path, f"agent_0={good}")
            process.terminate()
            process.wait()
        assert "is unreachable" in absent.stderr and "in use in this run already" in again.stderr
        assert refused.returncode == 1 and "expected values in Discrete(5), not 9" in refused.stderr
        assert (
            taken.stdout.startswith("Unseeded 0 plays agent_1 from round")
            and not summary(tmp_path)["repeatable"]
        )
        assert "no orchestrator is running" in command("swap", tmp_path, f"agent_1={good}").stderr
        stopped_at, asked = rounds_done(tmp_path), _rows(tmp_path, "agent_1.swap1")
        with started("resume", tmp_path):
            wait_until(lambda: rounds_done(tmp_path) > stopped_at + 1)
    assert _rows(tmp_path, "agent_1.swap1") > asked
    assert table(tmp_path, "swaps").outcome.tolist() == ["refused", "swapped", "refused"]


def _rows(run, callee):
    return table(run, "ledger").query(f"callee == '{callee}' and purpose == 'play'").rows.sum()


def test_in_psro_a_swap_adds_a_member(tmp_path):
    with outside("Paper") as address:
        asker = Asker(tmp_path, 1, ("player_1", address))
        marlwire.run("psro", env="rps", rounds=2, out=tmp_path, observer=asker)
    members = table(tmp_path, "mixtures").query("round == 2 and seat == 'player_0'")
    assert members.name.tolist() == ["initial", "response 1", "Paper", "response 2"]
    assert len(table(tmp_path, "payoffs").groupby(["member_0", "member_1"])) == 10


def test_models_and_worlds_by_address_give_the_same_run(tmp_path):
    settings = TINY_RESPONSES | TINY_WORLD | {"planning.warm_start": 1, "pack": True}
    marlwire.run("dyna-psro-dapm", rounds=2, out=tmp_path / "own", settings=settings)
    with (
        served("partner-model") as model,
        served("world-model") as world_model,
        served("environment") as world,
    ):
        given = {
            "player_0.model.player_1": model,
            "player_0.world-model": world_model,
            "hub.environment": world,
        }
        marlwire.run("dyna-psro-dapm", rounds=2, out=tmp_path / "far", services=given, settings=settings)
        assert command("check", world_model, "--role", "world-model", "--env", "spread2").returncode == 0
    own, far = (progress(tmp_path / name).drop(columns="network_bytes") for name in ("own", "far"))
    pd.testing.assert_frame_equal(own, far, check_exact=True)
    with pytest.raises(marlwire.MarlwireError, match=r"the nearest is 'hub\.environment'"):
        marlwire.run("mappo", out=tmp_path / "wrong", services={"hub.env": world})


def test_cross_play_puts_each_runs_policy_beside_the_others(tmp_path):
    for script in ("idle", "random"):
        marlwire.run(
            "scripted", env="matrix", out=tmp_path / script, settings={"scripts.all": script} | DILEMMA
        )
    result = command("evaluate", "idle", "random", "--cross-play", "cross.csv", cwd=tmp_path)
    assert "Cross-play" in result.stdout, result.stderr
    assert table(tmp_path, "cross").score.tolist() == pytest.approx([3, 1.5, 4, 2.25], abs=0.1)


DILEMMA = {"env_args.payoffs": [[[3, 3], [0, 5]], [[5, 0], [1, 1]]], "evaluation.episodes": 4000}
