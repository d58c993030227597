"""Asking a live run for a swap. Only someone who can write in its directory can ask."""

import socket
import time
from pathlib import Path

from marlwire.errors import BadInput, MarlwireError, unknown
from marlwire_services import run_directory, seats_file, tables
from marlwire_services.orchestrator.roster import bare
from marlwire_services.seats_file import Wish

CONNECT_S = 5
POLL_S = 0.1


def request(run: Path, seat: str, address: str, wait: bool) -> str:
    """What happened, in a line."""
    host, _, port = bare(address).rpartition(":")
    seats = [entry["seat"] for entry in run_directory.read_summary(run).get("seats", [])]
    if not run_directory.is_held(run):
        raise BadInput(f"no orchestrator is running in {run}")
    if seats and seat not in seats:
        raise unknown("seat", seat, seats)
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_S).close()
    except OSError as error:
        raise BadInput(f"{seat} at {address} is unreachable ({error}); expected a listening agent") from None
    path, before = run / run_directory.SEATS, len(tables.read(run / "swaps.csv"))
    seats_file.write(path, [*seats_file.read(path), Wish(seat, address, str(time.time_ns()))])
    while wait:
        live = run_directory.is_held(run)
        for row in tables.read(run / "swaps.csv")[before:]:
            if (row["seat"], row["address"]) != (seat, address):
                continue
            if row["outcome"] != "swapped":
                raise MarlwireError(f"the run goes on as it was: {row['reason']}")
            return f"{row['name']} {row['version']} plays {seat} from round {int(row['round']) + 1}"
        if not live:
            raise MarlwireError(f"the run in {run} ended before the swap")
        time.sleep(POLL_S)
    return f"asked; the outcome will be in {run / 'swaps.csv'}"
