"""What a run has trained, read from its directory."""

from pathlib import Path

from marlwire.errors import BadInput
from marlwire_services import run_directory, tables
from marlwire_services.experiment import loading


class TrainedRun:
    """Outside PSRO, a seat has the one member 0."""

    def __init__(self, path: Path) -> None:
        self.path, self.summary = path, run_directory.read_summary(path)
        self.experiment = loading.load(path / "experiment.yaml")
        self.progress = tables.read(path / "progress.csv")
        if not self.progress:
            raise BadInput(f"{path} has not reached its first evaluation")
        self.seats: list[str] = [entry["seat"] for entry in self.summary["seats"]]
        self.shared: bool = self.summary.get("symmetric", False)
        self._mixtures = tables.read(path / "mixtures.csv")

    def mixture(self, seat: str, epoch: int | None = None, whole: bool = False) -> dict[int, float]:
        """Chances by member after that epoch, or the last one evaluated. With `whole`, those of 0 too."""
        if not self.experiment.is_psro or not self._mixtures:
            return {0: 1.0}
        wanted = seat, self.progress[-1]["round"] if epoch is None else str(epoch)
        rows = (row for row in self._mixtures if (row["seat"], row["round"]) == wanted)
        return {int(row["member"]): float(row["weight"]) for row in rows if whole or float(row["weight"])}

    def script(self, seat: str, member: int) -> str | None:
        """The script that this member followed, if it was one."""
        if member or seat in self.summary.get("outside", {}):
            return None
        return self.experiment.script(seat) or self.experiment.initial(seat)

    def policy_file(self, seat: str, member: int) -> Path:
        owner = self.seats[0] if self.shared else seat
        return run_directory.policy_file(self.path, owner, member if self.experiment.is_psro else None)

    def weights(self, seat: str, member: int) -> bytes:
        if not (path := self.policy_file(seat, member)).exists():
            which = f"member {member} of " if member else ""
            raise BadInput(f"{self.path} has no policy for {which}{seat}; an outside agent can take the seat")
        return path.read_bytes()
