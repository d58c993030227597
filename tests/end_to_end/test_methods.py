import pandas as pd
import pytest

import marlwire
from support import SMALL, Relay, alive, command, game, options, outside, served, summary, table


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    out = tmp_path_factory.mktemp("trained")
    result = command("run", "dapm", "--env", "spread3", "--rounds", 12, "--out", out)
    assert result.returncode == 0, result.stderr
    return out, result.stdout


def test_dapm_learns_with_every_service_in_a_process_of_its_own(trained):
    run, printed = trained
    last, services = table(run, "progress").iloc[-1], pd.DataFrame(summary(run)["services"])
    assert last.score > -17
    assert last.partner_queries == table(run, "pairs").probes.sum() < last.real_steps / 30
    assert f"{int(last.partner_queries):,}" in printed
    assert services.role.value_counts().to_dict() == {
        "partner-model": 6,
        "runner": 4,
        "environment": 4,
        "agent": 3,
    }
    assert services.pid.is_unique and services.address.is_unique
    assert not any(map(alive, services.pid))
    assert all((run / "logs" / f"{name}.log").exists() for name in services.name)
    assert (summary(run)["status"], summary(run)["score"]) == ("finished", pytest.approx(last.score))


def test_trained_policies_score_the_same_again_also_when_served(trained):
    run, _ = trained
    with served("agent", "--from", run, "--seat", "agent_1") as address:
        result = command("evaluate", run, "--agent", f"agent_1={address}")
        swapped = command("evaluate", run, "--agent", f"agent_2={address}")
    assert f"{summary(run)['score']:.4g}" in result.stdout, result.stderr
    assert swapped.returncode == 2 and "is for the seat 'agent_1', not 'agent_2'" in swapped.stderr


@pytest.mark.parametrize("method", ["dapm", "dapm-paper"])
def test_one_seed_gives_one_result(method, tmp_path):
    settings = SMALL | {"rollout.episodes": 16, "replay.updates": 2, "evaluation.every": 1}
    marlwire.run(method, seed=7, rounds=3, out=tmp_path / "a", settings=settings)
    marlwire.run(tmp_path / "a/experiment.yaml", out=tmp_path / "b")
    marlwire.run(tmp_path / "a/experiment.yaml", seed=8, out=tmp_path / "c", settings={"pack": True})
    a, b, c = (table(tmp_path / name, "progress").drop(columns="seconds") for name in "abc")
    pd.testing.assert_frame_equal(a, b, check_exact=True)
    assert (a.score != c.score).all()
    packed = pd.DataFrame(summary(tmp_path / "c")["services"])
    assert packed.pid.nunique() == packed.site.nunique() == 4 and packed.address.is_unique


def test_an_outside_learner_behind_jitter_gives_the_same_result_as_our_own(tmp_path):
    settings = SMALL | {"rollout.episodes": 8, "play.episodes": 8, "evaluation.every": 1}
    marlwire.run("dapm", rounds=3, out=tmp_path / "own", settings=settings)
    with served("agent") as address, Relay(address, jitter_s=0.004) as relay:
        marlwire.run(
            "dapm", rounds=3, out=tmp_path / "far", agents={"agent_1": relay.address}, settings=settings
        )
    own, far = (table(tmp_path / name, "progress") for name in ("own", "far"))
    same = ["score", "partner_queries", "real_steps", "model_error"]
    pd.testing.assert_frame_equal(own[same], far[same], check_exact=True)
    assert (far.network_bytes > own.network_bytes).all()


def test_a_hard_partner_gets_more_probes_and_a_shorter_horizon(tmp_path):
    with outside("Still") as easy, outside("Erratic") as hard:
        result = marlwire.run("dapm", rounds=6, out=tmp_path, agents={"agent_1": easy, "agent_2": hard})
    pairs = table(tmp_path, "pairs").query("round > 1")
    easy, hard = (pairs[pairs.partner == name] for name in ("agent_1", "agent_2"))
    assert easy.probes.max() < hard.probes.min()
    assert hard.horizon.max() < easy.horizon.min() == 25
    every = table(tmp_path, "pairs")
    assert result.progress[-1]["overruled_share"] == pytest.approx(1 - every.horizon.sum() / every.k.sum())


def test_models_that_are_never_fitted_are_overruled_unless_trusted(tmp_path):
    shares = {}
    with outside("Still") as address:
        for kind in ("adaptive", "trust"):
            settings = SMALL | {"partner_model.fit": False, "query_rule.kind": kind, "rollout.episodes": 8}
            result = marlwire.run(
                "dapm",
                env="spread2",
                rounds=2,
                out=tmp_path / kind,
                agents={"agent_1": address},
                settings=settings,
            )
            shares[kind] = result.progress[-1]["overruled_share"]
    assert shares["trust"] == 0 and shares["adaptive"] > 0.4


@pytest.mark.parametrize(
    ("method", "continuous", "targets"),
    [
        ("masac", False, "agents"),
        ("matd3", True, "agents"),
        ("maddpg", False, "models"),
        ("masac", True, "models"),
    ],
)
def test_off_policy_learners_jointly_and_under_adaptive_rollout(method, continuous, targets, tmp_path):
    settings = SMALL | {"env_args.continuous": continuous, "replay.targets": targets, "replay.updates": 30}
    settings |= {"learner.batch": 64, "learner.learning_rate": 0.01, "evaluation.episodes": 64}
    if targets == "models":
        settings |= {"play.episodes": 0, "rollout.episodes": 64}
    assert (
        marlwire.run(method, env=game("matching"), rounds=10, out=tmp_path, settings=settings).summary[
            "score"
        ]
        > 0.85
    )


def test_the_papers_method_models_from_joint_play_and_branches_from_its_states(tmp_path):
    marlwire.run("dapm-paper", rounds=5, out=tmp_path, settings=SMALL | {"replay.updates": 1})
    pairs, acts = table(tmp_path, "pairs"), table(tmp_path, "ledger").query("method == 'Act'")
    assert pairs.groupby("round").k.first().tolist() == [1, 15, 20, 20, 20]
    assert pairs.probes.sum() == 0
    best = pairs.groupby(["round", "ego"]).error.transform("min")
    assert (pairs.horizon == (pairs.k * best / pairs.error + 1e-6).astype(int)).all()
    assert set(acts.query("purpose == 'target'").link) == {"local"}
    steps = table(tmp_path, "ledger").query("method == 'Step' and purpose == 'rollout'").rows.sum()
    episodes = table(tmp_path, "ledger").query("method == 'Reset' and purpose == 'rollout'").rows.sum()
    assert steps < 0.8 * episodes * pairs.k.mean(), "rollouts from mid-episode should meet the time limit"


@pytest.mark.parametrize(
    ("budget", "rounds"),
    [({"real_steps": 250}, 3), ({"partner_queries": 600}, 2), ({"seconds": 0.001}, 1), ({"score": -99}, 7)],
)
def test_a_run_ends_at_its_budget(budget, rounds, tmp_path):
    result = marlwire.run(
        "mappo", out=tmp_path, settings=SMALL | {"play.episodes": 4, "budget": budget, "pack": True}
    )
    assert result.summary["round"] == rounds


def test_voltage_shows_no_control_first_and_learns_beside_a_recurrent_script(tmp_path):
    settings = {"scripts.pv_1": "droop", "pack": True, "evaluation.episodes": 32, "rollout.episodes": 32}
    result = command(
        "run", "dapm", "--env", "voltage33", "--rounds", 2, "--out", tmp_path, *options(settings)
    )
    assert result.returncode == 0, result.stderr
    assert result.stderr.index("no control controllable rate 0.8") < result.stderr.index("round 2")
    last = table(tmp_path, "progress").iloc[-1]
    assert last.controllable_rate > 0.7 and 30 < last.line_loss_kw < 200
    assert set(table(tmp_path, "pairs").ego) == {"pv_0", "pv_2", "pv_3", "pv_4", "pv_5"}
