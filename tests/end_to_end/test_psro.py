import hashlib

import numpy as np
import pandas as pd
import pytest

import marlwire
from marlwire.agent import Query, Setup
from marlwire.agent_client import AgentClient
from marlwire.data import View
from marlwire_envs import catalogue
from support import (
    SMALL,
    TINY_PSRO,
    TINY_RESPONSES,
    TINY_WORLD,
    command,
    connected,
    game,
    options,
    outside,
    served,
    summary,
    synchronous,
    table,
)

# Rock beats scissors by 2, so the equilibrium is (1/4, 1/2, 1/4), and uniform play has a SumRegret of 2/3.
BIASED = np.array([[0, -1, 2], [1, 0, -1], [-2, 1, 0]])
MATRIX = {"env": "matrix", "env_args.payoffs": BIASED.tolist()}


@pytest.fixture(scope="module")
def biased(tmp_path_factory):
    out = tmp_path_factory.mktemp("biased")
    return marlwire.run("psro", rounds=5, out=out, settings=MATRIX).directory


def test_psro_solves_a_matrix_game_and_simulates_no_cell_twice(biased):
    progress, payoffs = table(biased, "progress"), table(biased, "payoffs")
    assert progress.exploitability.iloc[0] > 0.5 and progress.exploitability.iloc[-1] < 0.1
    assert progress.solver_regret.max() < 1e-9
    cells = payoffs.groupby(["member_0", "member_1"]).size()
    assert list(cells.index) == [(i, j) for i in range(6) for j in range(i, 6)] and (cells == 10_000).all()
    steps = table(biased, "ledger").query("method == 'Step' and purpose == 'payoff'")
    assert steps.rows.sum() == len(payoffs) and set(steps.callee) == {"hub.environment"}


def test_with_one_population_the_coplayer_is_still_asked_across_the_network(biased):
    acts = table(biased, "ledger").query("method == 'Act' and purpose == 'rollout'").set_index("callee")
    assert acts.link.to_dict() == {"player_0": "local", "player_1": "network"}
    assert acts.rows.player_1 == table(biased, "progress").rollout_queries.iloc[-1] == 5 * 10_000


@synchronous
async def test_the_served_mixture_is_the_solution_and_keeps_its_member_for_an_episode(biased):
    seats, rows = catalogue.open_built_in("matrix", {"payoffs": BIASED.tolist()}).spec.seats, 20_000
    with served("agent", "--from", biased) as address:
        async with connected(AgentClient, address, seats[1]) as agent:
            assert (await agent.configure(Setup(seats, 1))).memory_size == 1
            view = View([np.zeros((rows, 1), np.float32)])
            first = await agent.act(Query(view, 1, memory=np.zeros((rows, 1), np.float32)), 0, "play")
            again = await agent.act(Query(view, 2, memory=first.memory), 0, "play")
    assert np.bincount(first.actions) / rows == pytest.approx([0.25, 0.5, 0.25], abs=0.04)
    assert (again.memory == first.memory).all() and len(np.unique(first.memory)) > 1


def test_regret_agrees_with_the_exact_exploitability(biased, tmp_path):
    out = tmp_path / "regret.csv"
    result = command(
        "regret", biased, "--episodes", 20_000, "--exploiter", 10_000, "--script", "idle", "--out", out
    )
    assert result.returncode == 0, result.stderr
    regrets, progress = pd.read_csv(out), table(biased, "progress")
    assert list(regrets.real_steps) == list(progress.real_steps)
    assert list(regrets.sum_regret) == pytest.approx(list(progress.exploitability), abs=0.1)
    assert regrets.interval.between(0.001, 0.06).all() and regrets.welfare.abs().max() < 1e-6
    assert set(regrets.deviations) == {"8 policies a seat: the runs' members, idle, exploiters"}


def test_regret_gives_each_run_an_equal_share_and_refuses_other_games(biased, tmp_path):
    short = marlwire.run("psro", rounds=1, out=tmp_path / "short", settings=MATRIX).directory
    assert "SumRegret against 4 policies a seat" in command("regret", biased, short).stdout
    other = marlwire.run("psro", env="rps", rounds=1, out=tmp_path / "rps").directory
    result = command("regret", biased, other)
    assert result.returncode == 2 and 'different games: env is "matrix" and "rps"' in result.stderr


@synchronous
async def test_a_population_can_start_with_a_script(tmp_path):
    """`idle` is rock, so the first response is paper, and the uniform solution is half of each."""
    settings = {"psro": {"initial": "idle", "solver": "uniform", "payoff_episodes": 100}}
    done = command("run", "psro", "--env=rps", "--rounds=1", "--out", tmp_path, *options(settings))
    assert done.returncode == 0, done.stderr
    assert list(table(tmp_path, "mixtures").name[-2:]) == ["Idle", "response 1"]
    assert table(tmp_path, "progress").response_score[0] > 0.9
    assert command("regret", tmp_path, "--episodes=2000", "--out", tmp_path / "regret.csv").returncode == 0
    assert table(tmp_path, "regret").sum_regret[0] == pytest.approx(1, abs=0.1)

    seats, blank = catalogue.open_built_in("rps", {}).spec.seats, np.zeros((2000, 1), np.float32)
    with served("agent", "--from", tmp_path) as address:
        async with connected(AgentClient, address, seats[0]) as agent:
            await agent.configure(Setup(seats, 0))
            answer = await agent.act(Query(View([blank]), memory=blank), 0, "play")
    assert np.bincount(answer.actions, minlength=3) / 2000 == pytest.approx([0.5, 0.5, 0], abs=0.06)


def test_three_unlike_players_each_get_a_population(tmp_path):
    payoffs = np.zeros((2, 3, 2, 3))
    payoffs[1, :, :, 0] = payoffs[:, 2, :, 1] = payoffs[:, :, 0, 2] = 1
    settings = {"env_args.payoffs": payoffs.tolist(), "psro.payoff_episodes": 200, "pack": True}
    result = marlwire.run("psro", env="matrix", rounds=2, out=tmp_path, settings=settings)
    assert result.progress[-1]["score"] > 0.95 and result.progress[-1]["exploitability"] < 0.1
    assert len(table(tmp_path, "payoffs")) == 27 * 200
    assert command("evaluate", tmp_path).returncode == 0


def test_an_outside_agent_is_a_population_of_one(tmp_path):
    with outside("Paper") as address:
        marlwire.run("psro", env="rps", rounds=2, out=tmp_path, agents={"player_1": address})
    last = table(tmp_path, "mixtures").query("round == 2")
    assert last.groupby("seat").size().to_dict() == {"player_0": 3, "player_1": 1}
    assert table(tmp_path, "returns").player_0.mean() > 0.9


def test_members_never_change_and_learners_are_released(tmp_path):
    """Thirty epochs with an outside learner, which can be asked afterwards what it still holds."""
    settings = {"psro": {"response_steps": 20, "payoff_episodes": 1}, "rollout.episodes": 10}
    settings |= {"evaluation": {"episodes": 64, "every": 30}, "learner.epochs": 1, "scripts.player_1": "idle"}
    with served("agent") as address:
        marlwire.run(
            "psro", env="rps", rounds=30, out=tmp_path, agents={"player_0": address}, settings=settings
        )
        held = _versions(address)
    assert sorted(held) == list(range(31))
    for version, data in held.items():
        assert data == (tmp_path / f"policies/player_0@{version}.bin").read_bytes()
    assert len({hashlib.sha256(data).digest() for data in held.values()}) == 31


@synchronous
async def _versions(address):
    from marlwire.v1.agent_pb2 import SavedAgent

    async with connected(AgentClient, address, None) as agent:
        return dict(SavedAgent.FromString(await agent.save()).versions)


@pytest.mark.parametrize(
    ("planning", "model_steps", "plan_queries"),
    [
        ({"warm_start": 2}, 2 * 8, 2 * 8),
        ({"concurrent": 3}, 2 * 3 * 8, 2 * 3 * 8),
        ({"search": 3}, 3 * 80, 80),
    ],
)
def test_each_kind_of_planning_costs_what_it_should(planning, model_steps, plan_queries, tmp_path):
    kinds = {"warm_start": 0, "concurrent": 0, "search": 0, "steps": 1, "from_epoch": 1} | planning
    settings = TINY_RESPONSES | TINY_WORLD | {"planning": kinds, "learner.critic": "own", "pack": True}
    last = marlwire.run("dyna-psro", rounds=1, out=tmp_path, settings=settings).progress[-1]
    assert (last["model_steps"], last["plan_queries"]) == (model_steps, plan_queries)
    assert (last["real_steps"], last["rollout_queries"]) == (80 + 3 * 4 * 10, 80)
    assert 0 <= last["world_error"] <= 1 and 0 < last["world_recall_0"] <= 1


@pytest.mark.parametrize("env", ["masked", "unlike", "leaver"])
def test_the_papers_method_plans_in_awkward_games(env, tmp_path):
    """`masked` raises at an illegal action, and so does an agent's client in an imagined episode."""
    settings = TINY_PSRO | {"env": game(env), "env_args": {}, "pack": True, "planning.steps": 5}
    settings |= {"planning.search": 0 if env == "unlike" else 3, "planning.start": "recent"}
    del settings["env_args.max_steps"]
    last = marlwire.run("dyna-psro-paper", rounds=1, out=tmp_path, settings=settings).progress[-1]
    assert last["model_steps"] > 0 and last["plan_queries"] > 0


def test_planning_alone_teaches_a_response_what_the_real_game_pays(tmp_path):
    settings = SMALL | {"psro": {"response_steps": 1, "first_steps": 1, "payoff_episodes": 600}, "pack": True}
    settings |= {
        "rollout": {"episodes": 1, "steps": 1},
        "evaluation.episodes": 600,
        "scripts.agent_1": "random",
    }
    settings |= {"world_model": {"updates": 150, "first_updates": 0, "refit": 0, "width": 64, "steps": 2}}
    settings |= {"planning": {"from_epoch": 1, "warm_start": 12, "concurrent": 0, "episodes": 256}}
    settings |= {"learner.learning_rate": 0.02}
    last = marlwire.run(
        "dyna-psro", env=game("matching"), rounds=1, out=tmp_path, settings=settings
    ).progress[-1]
    assert last["response_score"] > 0.6, "random play gets 1/3, and the best response to it 2/3"


def test_partner_models_spare_queries_and_are_kept_by_member(tmp_path):
    settings = TINY_PSRO | {"query_rule.tolerance": 1.0, "psro.solver": "uniform", "pack": True}
    last = marlwire.run("dyna-psro-dapm", rounds=3, out=tmp_path, settings=settings).progress[-1]
    pairs = table(tmp_path, "pairs")
    assert last["plan_queries"] == last["rollout_queries"] == 0 < last["model_steps"]
    assert last["probe_queries"] == pairs.probes.sum() and last["payoff_queries"] == 2 * 10 * 4 * 10
    assert pairs.groupby("round").member.nunique().tolist() == [1, 2, 3]
    first_probes = pairs.query("member == 0").groupby("round").probes.first()
    assert first_probes.tolist() == [8, 4, 4], "a member's error is remembered, so it needs fewer probes"


def test_dyna_dapm_touches_the_real_game_only_in_joint_play(tmp_path):
    settings = SMALL | TINY_WORLD | {"play": {"episodes": 4, "every": 2}, "evaluation.every": 1, "pack": True}
    marlwire.run("dyna-dapm", env="spread2", rounds=3, out=tmp_path, settings=settings)
    progress, steps = table(tmp_path, "progress"), table(tmp_path, "ledger").query("method == 'Step'")
    assert progress.real_steps.tolist() == [100, 100, 200] and (progress.model_steps.diff()[1:] > 0).all()
    assert set(steps.callee) == {"hub.environment", "agent_0.world-model", "agent_1.world-model"}
    assert (progress.world_error > 0.5).all() and (progress.planned_steps < 5).all()


def test_profiles_of_members_left_out_are_measured(tmp_path):
    settings = TINY_RESPONSES | TINY_WORLD | {"world_model.members": [0], "pack": True}
    marlwire.run("dyna-psro", rounds=2, out=tmp_path, settings=settings)
    assert len(table(tmp_path, "profiles").dropna(subset="world_accuracy")) == 6


@pytest.mark.parametrize("env", ["harvest-rgb", "scissors"])
def test_dyna_psro_runs_on_melting_pot(env, tmp_path):
    settings = TINY_PSRO | {"env": env, "evaluation.episodes": 2, "psro.payoff_episodes": 2, "pack": True}
    settings |= {"planning.from_epoch": 1, "rollout.episodes": 2}
    last = marlwire.run("dyna-psro", rounds=1, out=tmp_path, settings=settings).progress[-1]
    assert last["model_steps"] > 0 and last["world_accuracy"] > 0 and summary(tmp_path)["symmetric"]
