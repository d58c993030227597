"""What the rounds of a run need from a method."""

from abc import ABC, abstractmethod
from typing import Any

from marlwire.v1 import runner_pb2 as pb
from marlwire_services.orchestrator.seated import Seated
from marlwire_services.orchestrator.team import Team
from marlwire_services.run_directory import RunDirectory
from marlwire_services.tables import Row


class Method(ABC):
    purposes: tuple[str, ...] = ("target",)
    """Those whose queries get a column of their own in `progress.csv`."""

    def __init__(self, team: Team, directory: RunDirectory) -> None:
        self.team, self.experiment, self.directory = team, team.experiment, directory

    @property
    @abstractmethod
    def players(self) -> list[pb.Player]:
        """The result so far, to be evaluated."""

    @property
    @abstractmethod
    def agents(self) -> dict[int, Seated]:
        """Who fills each seat."""

    @abstractmethod
    async def round(self, number: int, progress: float) -> None: ...

    @abstractmethod
    async def evaluated(self, last: bool) -> Row:
        """Saves the policies, and gives the method's own columns."""

    @abstractmethod
    def welcome(self, index: int, arrival: int) -> None:
        """Takes in that one of the team's arrivals, for a seat."""

    @abstractmethod
    def state(self) -> dict[str, Any]: ...

    @abstractmethod
    def load(self, state: dict[str, Any]) -> None: ...
