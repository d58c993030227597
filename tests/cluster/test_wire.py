"""What crosses between pods, and who may send it."""

import base64
import json

import pytest

from charts import values
from support import summary, table

QUIET = {
    "env": "spread3",
    "pack": True,
    "budget.rounds": 20,
    "checkpoint.every_s": None,
    "evaluation": {"every": 1000000, "episodes": 1, "film": False},
}
PACKET_BYTES = 66
"""Ethernet, IPv4, and TCP with timestamps."""
CALL_BYTES = 125 + 100
"""gRPC's framing, and the TLS records of a call."""
POD_BYTES = 150_000
"""Handshakes, DNS and the kubelet's probes in a short run."""
KNOCK = """
import grpc, json, sys
address, pems = json.loads(sys.argv[1])
pems = [pem.encode() for pem in pems]
tls = grpc.ssl_channel_credentials(*pems)
channel = grpc.secure_channel(address, tls) if pems else grpc.insecure_channel(address)
try:
    channel.unary_unary("/marlwire.v1.MeterService/Read")(b"", timeout=30)
    print("OK")
except grpc.RpcError as error:
    print(error.code().name)
"""


def counters(release, host):
    """The bytes and packets of the pod's own interface, both ways."""
    files = [
        f"/sys/class/net/eth0/statistics/{way}_{unit}"
        for unit in ("bytes", "packets")
        for way in ("rx", "tx")
    ]
    numbers = list(map(int, release.shell(host, "--", "cat", *files).split()))
    return sum(numbers[:2]), sum(numbers[2:])


def measure(release):
    """The bytes on the interfaces of the hub's and the sites' pods, each checked against the ledger."""
    run, total = release.results(), 0
    hosts = {service["name"]: service["address"].split(".")[0] for service in summary(run)["services"]}
    ledger = table(run, "ledger")
    for host in sorted(set(hosts.values())):
        crossing = ledger[(ledger.caller.map(hosts) == host) != (ledger.callee.map(hosts) == host)]
        booked, calls = crossing.request_bytes.sum() + crossing.response_bytes.sum(), crossing.calls.sum()
        counted, packets = counters(release, host)
        payload = counted - PACKET_BYTES * packets
        print(f"\n{release.name} {host}: {counted=} {packets=} {payload=} booked={booked} calls={calls}")
        assert booked + 100 * calls < payload < 1.005 * booked + CALL_BYTES * calls + POD_BYTES
        total += counted
    return total


@pytest.fixture(scope="module")
def pair(install):
    """Two releases side by side, each with what it moved."""
    with install("dapm", values("dapm", QUIET)) as dapm:
        saving = measure(dapm)
        with install("mappo", values("mappo", QUIET)) as mappo:
            yield (dapm, saving), (mappo, measure(mappo))


def test_the_interfaces_agree_with_the_ledger_and_dapm_moves_a_tenth(pair):
    (_, dapm), (_, mappo) = pair
    print(f"\ndapm {dapm:,} bytes, mappo {mappo:,}")
    assert 10 * dapm <= mappo


def test_only_a_caller_of_this_release_is_answered(pair):
    def pems(release, end):
        data = json.loads(release.kubectl("get", "secret", f"{release.name}-{end}-tls", "-o", "json"))["data"]
        return [base64.b64decode(data[name]).decode() for name in ("ca.crt", "tls.key", "tls.crt")]

    def knock(*credentials):
        """From the release's own hub, so that no NetworkPolicy does the refusing."""
        call = json.dumps([f"site-0.dapm.{ours.namespace}.svc:17000", credentials])
        return ours.shell("hub", "--", "python", "-c", KNOCK, call).decode().strip()

    (ours, _), (other, _) = pair
    authority, *own = pems(ours, "caller")
    assert knock() == "UNAVAILABLE"
    assert knock(authority) == "UNAVAILABLE"
    assert knock(authority, *pems(ours, "server")[1:]) == "UNAVAILABLE"
    assert knock(authority, *pems(other, "caller")[1:]) == "UNAVAILABLE"
    assert knock(authority, *own) == "OK"
