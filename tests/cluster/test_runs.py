"""Runs from the chart, beside local runs with the same seed."""

import pandas as pd
import pytest

import marlwire
from charts import values
from support import ROOT, SMALL, summary, table

EXACT = ["round", "partner_queries", "real_steps", "model_steps", "score"]
ADDRESS_BYTES = 50
"""The most by which an endpoint in a message is longer on the cluster than on loopback."""
TINY_WORLD = {"world_model.updates": 5, "world_model.first_updates": 0, "planning.episodes": 32}
TINY_PSRO = TINY_WORLD | {
    "env": "harvest-timer",
    "psro.response_steps": 800,
    "psro.first_steps": 800,
    "rollout.episodes": 8,
    "world_model.refit": 2,
    "planning.warm_start": 2,
}
TINY = {
    "dyna-psro": TINY_PSRO,
    "dyna-dapm": TINY_WORLD | {"env": "spread2", "pack": True},
    "dyna-psro-dapm": TINY_PSRO | {"pack": True, "partner_model.updates": 2},
}


def assert_as_local(run, method, settings):
    local = marlwire.run(method, settings=settings, out=run.with_name("local")).directory
    there, here = table(run, "progress"), table(local, "progress")
    assert summary(run)["status"] == "finished"
    pd.testing.assert_frame_equal(there[EXACT], here[EXACT], check_exact=True)

    # Orders to runners hold addresses, and an agent describes its seat. All other messages are the same.
    mine, theirs = (
        table(folder, "ledger")
        .query("link == 'network' and purpose not in ('evaluate', 'checkpoint', 'telemetry', 'repeated')")
        .set_index(["caller", "callee", "method", "purpose"])[["calls", "request_bytes", "response_bytes"]]
        for folder in (local, run)
    )
    is_order = "method in ('Assign', 'Play', 'Probe', 'Train', 'Describe', 'Configure')"
    pd.testing.assert_frame_equal(theirs.query(f"not {is_order}"), mine.query(f"not {is_order}"))
    orders, last = mine.query(is_order).calls.sum(), there.iloc[-1]
    excess = last.network_bytes - here.network_bytes.iloc[-1]
    print(f"\n{method}: {last[[*EXACT, 'network_bytes', 'seconds']].to_dict()}, {excess} bytes over local")
    assert 0 < excess <= 2 * len(summary(run)["seats"]) * ADDRESS_BYTES * orders


def test_the_defaults_run_the_quick_start(install):
    with install("quick") as release:
        run = release.results()
        assert "dapm on spread3, seed 0, after 40 rounds" in release.log()
    assert summary(run)["score"] > -12
    assert_as_local(run, "dapm", {"env": "spread3", "budget.rounds": 40})


@pytest.mark.parametrize("method", TINY)
def test_methods_with_a_world_model(install, method):
    settings = SMALL | TINY[method] | {"budget.rounds": 2}
    with install(method, values(method, settings)) as release:
        run = release.results()
    assert summary(run)["model_steps"] > 0
    assert_as_local(run, method, settings)


def test_a_run_with_own_files_outlives_a_site_the_orchestrator_and_the_release(install):
    method = "dapm"
    settings = SMALL | {
        "env": f"{ROOT}/examples/own_game.py:make",
        "query_rule.kind": f"{ROOT}/examples/own_method.py:AllOrNothing",
        "query_rule.options": {"states": 8},
        "pack": True,
        "budget.rounds": 30,
        "rollout.episodes": 4,
        "evaluation.every": 1,
        "checkpoint.every_s": 3,
    }
    # The delay keeps the run alive for long enough, and changes none of its counts.
    slow = values(method, settings | {"link.delay_ms": 50})
    with install("hardy", slow) as release:
        release.advance(2)
        release.kubectl("delete", "pods", f"{release.selector()},marlwire/host=site-1")
        release.wait(lambda: "going back to round" in release.log())
        release.advance(2)
        first = release.pods("orchestrator")
        assert not release.job_is("Complete")
        release.kubectl("delete", "pods", release.selector("orchestrator"))
        run = release.results()
        assert release.pods("orchestrator").keys() - first.keys()
        assert "services are up" in release.log()
    assert summary(run)["recoveries"] >= 1
    assert table(run, "ledger").query("purpose == 'repeated'").calls.sum() > 0
    assert_as_local(run, method, settings)

    with install("hardy", slow) as release:
        assert summary(release.results()) == summary(run)
        assert "has finished already" in release.log()
