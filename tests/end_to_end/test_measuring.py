import contextlib
import http.client
import json
import shutil
import subprocess
from urllib.parse import urlencode

import pytest

import marlwire
from support import ROOT, SMALL, free_port, options, started, summary, table, wait_until

BRIEF = SMALL | {"budget.rounds": 2, "rollout.episodes": 8}


@contextlib.contextmanager
def prometheus(folder, targets):
    """A function from a query to its series; None until Prometheus is up."""
    address, discovery = f"127.0.0.1:{free_port()}", {"files": [str(targets)], "refresh_interval": "200ms"}
    job = {"job_name": "marlwire", "scrape_interval": "1s", "file_sd_configs": [discovery]}
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))

    def ask(query):
        with contextlib.closing(http.client.HTTPConnection(address, timeout=30)) as connection:
            try:
                connection.request("GET", f"/api/v1/query?{urlencode({'query': query})}")
            except ConnectionRefusedError:
                return None
            response = connection.getresponse()
            body = response.read()
        if response.status == 503:
            return None
        assert response.status == 200, body
        return {tuple(s["metric"].values()): float(s["value"][1]) for s in json.loads(body)["data"]["result"]}

    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
    with subprocess.Popen(["prometheus", *flags], cwd=folder) as process:
        try:
            yield ask
        finally:
            process.kill()


@pytest.mark.skipif(not shutil.which("prometheus"), reason="needs prometheus on the PATH; see .ci/run")
def test_prometheus_and_the_dashboard_find_the_ledgers_totals(tmp_path):
    out, settings = tmp_path / "run", options(BRIEF | {"metrics.linger_s": 300})
    with (
        prometheus(tmp_path, out / "targets.json") as ask,
        started("run", "dapm", "--env", "spread2", "--out", out, *settings) as run,
    ):
        wait_until(lambda: run.poll() is not None or (out / "targets.json").exists())
        assert run.poll() is None, run.stderr.read()
        wait_until(lambda: summary(out)["status"] == "finished")
        totals, ledger = summary(out), table(out, "ledger")
        everyone = {(): len(totals["services"]) + 1}
        wait_until(lambda: ask("count(count_over_time(marlwire_process_threads[1m]) > 1)") == everyone)
        wait_until(lambda: ask("sum(marlwire_calls_total)") == {(): ledger.calls.sum()}, 30)
        shown = {}
        for panel in json.loads((ROOT / "dashboards/marlwire.json").read_text())["panels"]:
            for target in panel["targets"]:
                query = target["expr"].replace("$job", "marlwire").replace("$run", out.name)
                shown[panel["title"]] = ask(query.replace("$__rate_interval", "1m"))
                assert shown[panel["title"]], query
        run.terminate()
        run.wait(30)
    assert summary(out)["status"] == "finished"
    for name in ("partner_queries", "real_steps", "model_steps", "network_bytes"):
        assert shown[name.replace("_", " ").capitalize()] == {(): totals[name]}
    assert shown["All-in network bytes"] == {(): totals["all_in"]["network_bytes"]}
    assert shown["Failed attempts"] == {(): ledger.failed.sum()}
    network = ledger[ledger.link == "network"]
    sizes = (network.request_bytes + network.response_bytes).groupby(network.purpose).sum()
    assert shown["Network bytes by purpose"] == {(purpose,): size for purpose, size in sizes.items()}
    medians_ms = network[network.method == "Act"].p50_ms
    assert (
        medians_ms.min() / 2.1
        < 1000 * shown["Median Act latency so far"]["network",]
        < medians_ms.max() * 2.1
    )


def test_a_link_changes_only_the_seconds_and_traffic_adds_up_to_the_ledger(tmp_path):
    link = {"link.delay_ms": 4, "link.jitter_ms": 2, "link.mbit_s": 100, "link.sites.agent_1.delay_ms": 6}
    both = BRIEF | {"play.episodes": 2, "play.steps": 3}
    for name, settings in (("plain", both), ("linked", both | link)):
        marlwire.run("dapm", env="spread2", out=tmp_path / name, settings=settings)
    plain, linked = (
        table(tmp_path / name, "progress").drop(columns="seconds") for name in ("plain", "linked")
    )
    assert plain.equals(linked)
    network, traffic = (
        table(tmp_path / "linked", "ledger").query("link == 'network'"),
        table(tmp_path / "linked", "traffic"),
    )
    moved = (network.request_bytes + network.response_bytes + 125 * network.calls).sum()
    assert traffic.sent_bytes.sum() == traffic.received_bytes.sum() == moved
