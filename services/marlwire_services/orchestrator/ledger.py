"""The callers' meters as one ledger, and the totals that are defined on it."""

from collections import Counter

from marlwire.meter import COUNTS, Account, Key
from marlwire.v1.meter_pb2 import Endpoint
from marlwire_services.tables import Row

OVERHEAD = frozenset({"evaluate", "checkpoint", "telemetry"})
TOTALS = ("partner_queries", "real_steps", "model_steps", "network_bytes")


class Ledger:
    def __init__(self, endpoints: dict[str, Endpoint]) -> None:
        self.endpoints = endpoints
        self.accounts: dict[Key, Account] = {}

    def totals(self, all_in: bool = False) -> Counter[str]:
        """`TOTALS`, and queries and model rows by purpose; for training alone unless `all_in`."""
        totals: Counter[str] = Counter()
        for key, account in self.accounts.items():
            if key.purpose in OVERHEAD and not all_in:
                continue
            callee = self.endpoints[key.callee]
            if key.link == "network":
                totals["network_bytes"] += account.request_bytes + account.response_bytes
            if key.method == "Step":
                totals["real_steps" if callee.role == "environment" else "model_steps"] += account.rows
            elif key.method == "Act" and callee.role == "partner-model":
                totals[f"{key.purpose}_model_rows"] += account.rows
            elif key.method == "Act" and callee.site != self.endpoints[key.caller].site:
                totals["partner_queries"] += account.rows
                totals[f"{key.purpose}_queries"] += account.rows
        return totals

    def rows(self) -> list[Row]:
        return [
            key._asdict()
            | {name: getattr(account, name) for name in COUNTS}
            | {
                "p50_ms": round(account.percentile_ms(0.5), 3),
                "p99_ms": round(account.percentile_ms(0.99), 3),
            }
            for key, account in sorted(self.accounts.items())
        ]
