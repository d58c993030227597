"""Who takes part in a run beyond our own services. It is kept apart from the experiment."""

from dataclasses import dataclass, field

from marlwire import transport
from marlwire.errors import BadInput

PLAINTEXT = "plaintext://"


@dataclass
class Roster:
    outside: dict[str, str] = field(default_factory=dict)
    """The addresses of the agents that someone else ran from the start, by seat."""
    services: dict[str, str] = field(default_factory=dict)
    """Those of partner models, world models and environments that someone else runs, by service name."""
    arrivals: list[list[str]] = field(default_factory=list)
    """The seat and the address of each agent that was swapped in."""
    learners: list[str] | None = None
    """The seats that have a site for learning, once that is known."""

    def check(self) -> None:
        addresses = [bare(address) for address in (*self.outside.values(), *self.services.values())]
        if len(set(addresses)) < len(addresses):
            raise BadInput("two seats or services have the same address; serve one for each")

    def move(self, seat: str, address: str) -> None:
        """The outside agent that fills the seat is now there."""
        if swapped := [arrival for arrival in self.arrivals if arrival[0] == seat]:
            swapped[-1][1] = address
        elif seat in self.outside:
            self.outside[seat] = address
        else:
            raise BadInput(f"{seat} is not an outside agent in this run; resume it, then use marlwire swap")


def bare(address: str) -> str:
    """`HOST:PORT`. In a run with TLS, an address that has none is written `plaintext://HOST:PORT`."""
    return transport.check_address(address.removeprefix(PLAINTEXT))
