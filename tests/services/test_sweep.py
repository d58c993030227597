import os
import socket
from importlib.metadata import version

import numpy as np
import pytest
from scipy import stats

from marlwire_services.sweep import statistics
from support import command, game, summary, table


def test_a_score_is_reached_at_the_first_of_three_in_a_row():
    assert statistics.first_reached([5, 5, 0, 5, 6, 5, 0], 5) == 3
    assert statistics.first_reached([0, 5, 5], 5) is None


def test_statistics_by_hand():
    assert statistics.holm([0.04, 0.01, 0.03, 0.7]) == pytest.approx([0.09, 0.04, 0.09, 0.7])
    assert statistics.half_interval([1, 2, 3]) == pytest.approx(4.3027 / 3**0.5, rel=1e-4)
    assert statistics.win_rate(np.array([2, 1, 0, 5]), np.array([1, 1, 1, 1])) == 2.5 / 4


def test_a_sweep_tabulates_its_runs_and_skips_those_that_are_done(tmp_path):
    file, out = tmp_path / "study.yaml", tmp_path / "out"
    file.write_text(f"""
methods:
  mappo:
  "[b]=random": {{method: scripted, budget.rounds: 0}}
seeds: [0, 1]
settings:
  env: "{game("matching")}"
  budget.rounds: 4
  evaluation: {{every: 1, greedy: false}}
  pack: true
vary: {{play.episodes: [64, 128]}}
reach: 0.45
win_rates: mappo
anova: play.episodes
""")
    result = command("sweep", file, "--out", out)
    assert result.returncode == 0, result.stderr
    assert "[b]=random" in result.stdout
    runs, groups = table(out, "runs"), table(out, "table")
    assert runs.partner_queries.tolist() == [512, 512, 1024, 1024, 0, 0, 0, 0]
    assert groups.reached.tolist() == [2, 2, 0, 0]
    assert groups.score[0] == pytest.approx(runs.score[:2].mean())
    assert (table(out, "win_rates").win_rate > 0.6).all()
    assert table(out, "anova").p[0] == pytest.approx(stats.ttest_ind(runs.score[:2], runs.score[2:4]).pvalue)
    curves = table(out, "curves").groupby(["method", "play.episodes", "seed"], sort=False)
    assert curves.partner_queries.agg(list).iloc[0] == [128, 256, 384, 512]
    assert curves.score.last().tolist() == pytest.approx(runs.score.tolist(), abs=1e-4)
    (machine,) = table(out, "machine").itertuples()
    assert machine.processor == summary(next(out.glob("mappo-*")))["machine"]["processor"]
    assert (machine.cores, machine.torch) == (len(os.sched_getaffinity(0)), version("torch"))

    broken, *whole = sorted(out.glob("mappo-*"))
    (broken / "summary.json").write_text('{"format_version": 1, "status": "stopped"}')
    before = [summary(run) for run in whole]
    assert command("sweep", file, "--out", out, "--jobs", machine.jobs + 1).returncode == 0
    assert sorted(table(out, "machine").jobs) == [machine.jobs, machine.jobs + 1]
    assert [summary(run) for run in whole] == before
    assert summary(broken)["status"] == "finished"
    assert summary(f"{broken}.unfinished-1")["status"] == "stopped"
    changed = command("sweep", file, "--out", out, "--set", "learner.clip=0.1")
    assert changed.returncode == 2 and "was run with other settings" in changed.stderr
    with socket.create_server(("127.0.0.1", 0)) as seat:
        moved = command("sweep", file, "--out", out, "--agent", f"agent_0=127.0.0.1:{seat.getsockname()[1]}")
    assert "outside agents in other seats" in moved.stderr


def test_scores_on_unlike_games_are_flagged_beside_random_play(tmp_path):
    (tmp_path / "s.yaml").write_text("methods: scripted\nvary: {env_args.local_ratio: [0.5, 1.0]}")
    result = command("sweep", tmp_path / "s.yaml", "--out", tmp_path, "--set", "scripts.all=idle")
    assert "These 2 games differ" in result.stdout, result.stderr
    games = table(tmp_path, "games")
    assert games.arguments.tolist() == ['{"local_ratio": 0.5}', '{"local_ratio": 1.0}']
    assert games.random_score.tolist() == pytest.approx([-26.4, -1.3], abs=1)
