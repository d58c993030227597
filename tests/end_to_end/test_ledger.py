import re
import time
from collections import Counter

import pytest

import marlwire
from marlwire.meter import COUNTS
from marlwire_services import opening
from marlwire_services.experiment import loading
from marlwire_services.launcher.local import LocalLauncher
from marlwire_services.orchestrator.books import Books
from marlwire_services.orchestrator.roster import Roster
from marlwire_services.orchestrator.rounds import Rounds
from marlwire_services.orchestrator.team import Team, new_caller
from support import ROOT, SMALL, TINY_PSRO, Relay, outside, synchronous, table

ONE_ROW_A_CALL = SMALL | {
    "wire.batch": 1,
    "play.episodes": 2,
    "rollout.episodes": 2,
    "replay.updates": 1,
    "learner.batch": 8,
}


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("dapm", {}),
        ("mappo", {}),
        ("dapm", ONE_ROW_A_CALL),
        ("masac", ONE_ROW_A_CALL),
        ("dyna-psro-dapm", TINY_PSRO),
    ],
)
@synchronous
async def test_every_server_counts_what_the_ledger_says(method, settings, tmp_path):
    experiment = loading.load(method, settings | {"budget.rounds": 2})
    directory = opening.new(experiment, tmp_path, Roster()).directory
    async with LocalLauncher(tmp_path / "logs", "spread") as launcher:
        team = Team(experiment, launcher.start, new_caller(experiment), Roster())
        await team.open_hub()
        await team.open_sites()
        rounds = Rounds(team, Books(directory, time.monotonic()), tmp_path / "seats.yaml", [])
        while not rounds.done:
            await rounds.advance()
        served = {client.callee.name: (await client.read_meter())[1] for client in team.clients}
        await team.close()
    ledger = table(tmp_path, "ledger")
    called = ledger.groupby(["callee", "method"])[list(COUNTS)].sum()
    assert {key: Counter(row) for key, row in called.to_dict("index").items()} == {
        (name, key.method): Counter({count: getattr(account, count) for count in COUNTS})
        for name, accounts in served.items()
        for key, account in accounts.items()
    }
    acts = ledger[ledger.method == "Act"]
    assert (acts.calls == acts.rows).all() == ("wire.batch" in settings)


def test_totals_by_hand(tmp_path):
    settings = SMALL | {"play.episodes": 4, "replay.updates": 2, "learner.batch": 16}
    result = marlwire.run("masac", rounds=3, out=tmp_path, settings=settings)
    last, ledger = result.progress[-1], table(tmp_path, "ledger")
    steps, targets = 3 * 4 * 25, 3 * (3 * 2) * 2 * 16
    assert (last["real_steps"], last["target_queries"], last["partner_queries"]) == (
        steps,
        targets,
        3 * steps + targets,
    )
    assert result.summary["all_in"]["real_steps"] == steps + (len(result.progress) * 8 + 1) * 25
    network = ledger[ledger.link == "network"].assign(
        size=lambda rows: rows.request_bytes + rows.response_bytes
    )
    assert result.summary["all_in"]["network_bytes"] == network["size"].sum()
    assert (
        last["network_bytes"]
        == network[network.purpose.isin(["play", "target", "experience", "control"])]["size"].sum()
    )


@pytest.mark.parametrize(
    ("method", "settings", "add_overhead", "tolerance"),
    [
        ("mappo", {}, False, 0.05),
        ("dapm", {}, False, 0.05),
        ("mappo", SMALL | {"play.episodes": 8}, True, 0.1),
        ("mappo", SMALL | {"play.episodes": 8, "wire.batch": 1}, True, 0.1),
    ],
)
def test_a_relay_on_the_link_sees_the_ledgers_bytes(method, settings, add_overhead, tolerance, tmp_path):
    documented = int(re.search(r"\*\*(\d+) bytes a call\*\*", (ROOT / "docs/concepts.md").read_text())[1])
    with outside("Erratic") as address, Relay(address) as relay:
        marlwire.run(method, rounds=4, out=tmp_path, agents={"agent_1": relay.address}, settings=settings)
    link = table(tmp_path, "ledger").query("callee == 'agent_1'").sum(numeric_only=True)
    expected = link.request_bytes + link.response_bytes + add_overhead * documented * link.calls
    print(method, settings, sum(relay.sizes), link.to_dict())
    assert sum(relay.sizes) == pytest.approx(expected, rel=tolerance)
