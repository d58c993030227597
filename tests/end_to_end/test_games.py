import pytest

import marlwire
from support import ROOT, SMALL, game, outside, summary, table

BOTH = SMALL | {"play.episodes": 4, "rollout.episodes": 4, "replay.updates": 2, "learner.batch": 16}


def asked(run, purpose):
    acts = table(run, "ledger").query("method == 'Act' and purpose == @purpose")
    return acts.groupby("callee").rows.sum().to_dict()


def test_a_seat_that_leaves_gets_no_more_queries_and_keeps_its_last_reward(tmp_path):
    """Rounds of 4 steps, so that episodes go on across rounds."""
    marlwire.run(
        "dapm",
        env=game("leaver"),
        rounds=6,
        out=tmp_path,
        settings=BOTH | {"play.steps": 4, "rollout.steps": 4},
    )
    assert table(tmp_path, "returns").mean().tolist() == [10, 7, 10]
    assert asked(tmp_path, "play") == {"agent_0": 2 * 4 * 10, "agent_1": 2 * 4 * 3, "agent_2": 2 * 4 * 10}


@pytest.mark.parametrize("method", ["dapm", "masac"])
def test_a_seat_may_join_late(method, tmp_path):
    marlwire.run(method, env=game("joiner"), rounds=2, out=tmp_path, settings=BOTH)
    assert table(tmp_path, "returns").mean().tolist() == [5, 3]


@pytest.mark.parametrize("method", ["dapm", "dapm-paper", "matd3", "scripted"])
def test_no_policy_or_model_plays_an_illegal_move(method, tmp_path):
    """The game raises on one, and so does every client."""
    assert (
        marlwire.run(method, env=game("masked"), rounds=2, out=tmp_path, settings=BOTH).summary["score"] == 5
    )


@pytest.mark.parametrize(
    ("env", "least"),
    [(game("unlike"), 3.8), (f"{ROOT}/examples/own_game.py:make", -6)],
    ids=["unlike", "example"],
)
def test_own_games_are_learned(env, least, tmp_path):
    assert marlwire.run("dapm", env=env, rounds=12, out=tmp_path).summary["score"] > least


def test_a_recurrent_partner_is_given_the_steps_that_it_missed(tmp_path):
    (tmp_path / "rule.py").write_text(
        "import marlwire\n"
        "class Third(marlwire.QueryRule):\n"
        "    def probes(self, pair): return 0 if pair.probes else 7\n"
        "    def horizon(self, k, pair, pairs): return 3\n"
    )
    settings = SMALL | {"rollout.episodes": 4, "query_rule.kind": f"{tmp_path}/rule.py:Third"}
    with outside("Counter") as address:
        run = marlwire.run(
            "dapm",
            env=game("Small"),
            rounds=3,
            out=tmp_path / "run",
            agents={"agent_1": address},
            settings=settings,
        ).directory
    assert asked(run, "rollout") == {
        "agent_0": 3 * 4 * 5,
        "agent_0.model.agent_1": 3 * 4 * 3,
        "agent_1": 3 * 4 * 5,
    }


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("failing", {}, "step 4.*the solver diverged"),
        ("failing", {"nan": True}, "step 4.*nan"),
        ("masked", {"all_zero": True}, "allows no action"),
    ],
)
def test_a_failing_game_ends_the_run_and_nothing_is_learned_from_it(name, arguments, cause, tmp_path):
    with pytest.raises(marlwire.MarlwireError, match=f"hub.environment.*{cause}"):
        marlwire.run("mappo", env=game(name), out=tmp_path, settings={"env_args": arguments})
    assert summary(tmp_path)["status"] == "failed"
    assert not {"Learn", "Deliver"} & set(table(tmp_path, "ledger").method)
