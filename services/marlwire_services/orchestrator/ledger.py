"""The callers' meters as one ledger, and the totals that are defined on it."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from marlwire.meter import COUNTS, Account, Key
from marlwire_services.tables import Row

KEPT = frozenset({"checkpoint", "telemetry", "repeated"})
"""The purposes that a rollback leaves as they are."""
OVERHEAD = KEPT | {"evaluate"}
TOTALS = ("partner_queries", "real_steps", "model_steps", "network_bytes")
Accounts = dict[Key, Account]


class Ledger:
    def __init__(self) -> None:
        self.places: dict[str, tuple[str, str]] = {}
        """The role and the site of each caller and callee."""
        self.readings: Accounts = {}
        self._earlier: Accounts = {}
        """What is to be added to the readings, since meters start again after a rollback."""

    @property
    def accounts(self) -> Accounts:
        return _sum(self._earlier, self.readings) if self._earlier else self.readings

    def meters_restart(self) -> None:
        self._earlier, self.readings = dict(self.accounts), {}

    def take_over(self, rows: Iterable[Row]) -> None:
        """Starts from the rows of `ledger.csv`."""
        self._earlier = _from_rows(rows)

    def state(self) -> dict[str, Any]:
        return {"places": self.places, "rows": self.rows()}

    def load(self, places: dict[str, list[str]], rows: list[Row]) -> None:
        """Goes back to that state, and books all that has happened since as `repeated`."""
        self.places = {name: (role, site) for name, (role, site) in places.items()} | self.places
        now, then = self.accounts, _from_rows(rows)
        for key in now | then:
            have, had = now.get(key, Account()), then.get(key, Account())
            for name in COUNTS:
                excess = getattr(have, name) - getattr(had, name)
                if excess < 0 or key.purpose not in KEPT:
                    self._adjust(key, name, -excess)
                if excess > 0 and key.purpose not in KEPT:
                    self._adjust(key._replace(purpose="repeated"), name, excess)

    def _adjust(self, key: Key, name: str, change: int) -> None:
        account = self._earlier.setdefault(key, Account())
        setattr(account, name, getattr(account, name) + change)

    def totals(self, all_in: bool = False) -> Counter[str]:
        """`TOTALS`, and queries by purpose; for training alone unless `all_in`."""
        totals: Counter[str] = Counter()
        for key, account in self.accounts.items():
            if key.purpose in OVERHEAD and not all_in:
                continue
            role, site = self.places.get(key.callee, ("", ""))
            if key.link == "network":
                totals["network_bytes"] += account.request_bytes + account.response_bytes
            if key.method == "Step":
                totals["real_steps" if role == "environment" else "model_steps"] += account.rows
            elif key.method == "Act" and role == "agent" and site != self.places[key.caller][1]:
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
            if account.calls or account.failed
        ]


def _from_rows(rows: Iterable[Row]) -> Accounts:
    return {Key(*(row[f] for f in Key._fields)): Account(**{n: int(row[n]) for n in COUNTS}) for row in rows}  # type: ignore[arg-type]


def _sum(first: Accounts, second: Accounts) -> Accounts:
    total = {}
    for key in first | second:
        one, other = vars(first.get(key, Account())), vars(second.get(key, Account()))
        total[key] = Account(**{name: one[name] + other[name] for name in one})
    return total
