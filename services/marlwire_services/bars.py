"""A progress bar for each run, on standard error."""

from dataclasses import dataclass
from typing import Self

from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from marlwire.spec import GameSpec
from marlwire_services.tables import Row
from marlwire_services.terminal import plain_console


@dataclass
class Bar:
    """One run's bar. In a log, where a bar cannot move, it prints a line per tenth of the run."""

    progress: Progress
    task: TaskID
    label: str
    tenths: int = 0

    def started(self, game: GameSpec, services: int) -> None:
        say = self.progress.console.print
        say(f"{self.label}: {services} services are up")
        if game.reference:
            say(
                "  "
                + ", ".join(f"{name.replace('_', ' ')} {value:.4g}" for name, value in game.reference.items())
            )
        self.progress.update(self.task, total=1, state="")

    def say(self, news: str) -> None:
        self.progress.console.print(f"{self.label}: {news}", soft_wrap=True)

    def advanced(self, progress: float, evaluation: Row | None) -> None:
        self.progress.update(self.task, completed=progress, visible=progress < 1)
        if evaluation:
            state = "round {round}, score {score:.2f}, {partner_queries:,} queries".format(**evaluation)
            self.progress.update(self.task, state=state)
            if not self.progress.console.is_terminal and int(10 * progress) > self.tenths:
                self.tenths, left = int(10 * progress), evaluation["seconds"] * (1 / progress - 1)
                self.progress.console.print(f"{self.label}: {progress:.0%}, {state}, {left:.0f} s left")


class Bars:
    def __enter__(self) -> Self:
        label, state = (
            TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[state]}")
        )
        columns = (label, BarColumn(20), TimeElapsedColumn(), TimeRemainingColumn(), "left", state)
        console = plain_console(stderr=True)
        self.progress = Progress(
            *columns, console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
        )
        self.progress.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if not self.progress.disable:
            self.progress.stop()

    def add(self, label: str) -> Bar:
        return Bar(self.progress, self.progress.add_task(label, total=None, state="starting"), label)
