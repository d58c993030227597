"""`helm upgrade` on a live run."""

import pytest

from charts import values
from support import SMALL, summary

ENDLESS = SMALL | {
    "pack": True,
    "budget.rounds": 10**6,
    "rollout.episodes": 4,
    "evaluation.every": 1,
    "link.delay_ms": 100,
}


def test_an_image_is_swapped_in_and_a_bad_tag_leaves_the_run_going(install, agent_image):
    def outcomes(count):
        release.wait(lambda: len(release.table("swaps")) >= count)
        return release.table("swaps")[["seat", "name", "outcome"]].fillna("").values.tolist()

    def certificates():
        return [secret["data"] for secret in release.items("secrets")]

    swapped = ["agent_1", "share-out", "swapped"]
    with install("swap", values("dapm", ENDLESS)) as release:
        release.advance(1)
        first, keys = release.pods(), certificates()
        with pytest.raises(AssertionError, match="the experiment has changed"):
            release.upgrade("experiment=method: mappo")

        release.upgrade(f"seats.agent_1.image={agent_image}")
        assert outcomes(1) == [swapped]
        release.advance(2)
        assert (
            release.table("ledger").query("callee == 'agent_1.swap1' and purpose == 'probe'").rows.sum() > 0
        )
        guest = release.pods("guest")

        release.upgrade("seats.agent_1.image=marlwire-node-agent:absent", "seats.agent_1.pullPolicy=Never")
        release.wait(
            lambda: b"ErrImageNeverPull" in release.kubectl("get", "pods", release.selector("guest"))
        )
        (bad,) = release.pods("guest").keys() - guest.keys()
        (orchestrator,) = release.pods("orchestrator")
        host = bad.removeprefix("swap-").rsplit("-", 2)[0].encode()
        release.wait(lambda: host in release.kubectl("exec", orchestrator, "--", "cat", "/config/seats.yaml"))
        release.advance(5)
        assert outcomes(1) == [swapped]

        # The same image on another port is another newcomer. The pod that never started goes.
        release.upgrade(
            f"seats.agent_1.image={agent_image}",
            "seats.agent_1.port=7000",
            "seats.agent_1.args={--port=7000}",
        )
        assert outcomes(2) == [swapped, swapped]
        release.advance(2)
        assert bad not in release.pods()
        assert (first | guest).items() <= release.pods().items()
        assert certificates() == keys and len(keys) == 2
        assert "going back" not in release.log()


def test_an_image_fills_a_seat_from_the_start(install, agent_image):
    settings = SMALL | {"pack": True, "budget.rounds": 0}
    with install("guest", values("scripted", settings, f"--agent-image=agent_2={agent_image}")) as release:
        run = release.results()
    assert [seat["name"] == "share-out" for seat in summary(run)["seats"]] == [False, False, True]
    assert not (run / "swaps.csv").exists()
