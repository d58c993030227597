"""The file in which a run's owner says who is to fill a seat. The orchestrator reads it after each round."""

from pathlib import Path
from typing import NamedTuple

import yaml

from marlwire.errors import BadInput
from marlwire_services import tables
from marlwire_services.experiment import loading


class Wish(NamedTuple):
    seat: str
    address: str
    request: str = ""
    """Tells a second try with one address from the first."""


def read(path: Path) -> list[Wish]:
    """Lines of `SEAT: HOST:PORT`, where any word after the address is the request."""
    if not path.exists():
        return []
    entries = loading.parse(path.read_bytes(), str(path)) or {}
    if not isinstance(entries, dict) or not all(isinstance(v, str) and v.split() for v in entries.values()):
        raise BadInput(f"{path}: expected lines of the form 'SEAT: HOST:PORT'")
    return [Wish(str(seat), *value.split(maxsplit=1)) for seat, value in entries.items()]


def write(path: Path, wishes: list[Wish]) -> None:
    entries = {wish.seat: f"{wish.address} {wish.request}".strip() for wish in wishes}
    tables.replace_file(path, yaml.safe_dump(entries, allow_unicode=True).encode())
