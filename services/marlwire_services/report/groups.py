"""Which runs belong together, what to call them, and what should not be compared."""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from marlwire_services.report.runs import Run


@dataclass
class Group:
    """Runs that differ only in their seed."""

    label: str
    runs: list[Run]

    @property
    def settings(self) -> dict[str, Any]:
        return self.runs[0].settings

    @property
    def counted(self) -> list[Run]:
        """The runs that means are over: the finished ones, or else any that were evaluated."""
        evaluated = [run for run in self.runs if len(run.progress)]
        return [run for run in evaluated if run.summary["status"] == "finished"] or evaluated

    @property
    def random(self) -> bool:
        seated = {
            k: v for k, v in self.settings.items() if k.startswith(("scripts.", "outside.", "swapped."))
        }
        return self.settings["method"] == "scripted" and seated == {"scripts.all": "random"}


@dataclass
class Game:
    """Runs whose scores can be compared: one game with one set of arguments."""

    name: str
    groups: list[Group]

    @property
    def runs(self) -> list[Run]:
        return [run for group in self.groups for run in group.runs]


def text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)


def differing(runs: list[Run], prefix: str | tuple[str, ...] = "") -> list[str]:
    """The settings that are not the same in all these runs."""
    keys = dict.fromkeys(key for run in runs for key in run.settings if key.startswith(prefix))
    return [key for key in keys if any(run.settings.get(key) != runs[0].settings.get(key) for run in runs)]


def arrange(runs: list[Run]) -> list[Game]:
    games = []
    for same in _split(runs, lambda run: [run.experiment["env"], run.experiment["env_args"]]):
        seeds = _split(sorted(same, key=lambda run: run.experiment["seed"]), lambda run: run.settings)
        seeds.sort(key=lambda group: min(map(same.index, group)))
        groups = [Group(_label(group[0], [other[0] for other in seeds]), group) for group in seeds]
        for group in groups:
            if group.random and sum(other.random for other in groups) == 1:
                group.label = "random play"
        arguments = (f"{key}={text(value)}" for key, value in same[0].experiment["env_args"].items())
        games.append(Game(_named(same[0].experiment["env"], arguments), groups))
    return games


def _split(runs: list[Run], key: Callable[[Run], Any]) -> list[list[Run]]:
    parts: dict[str, list[Run]] = {}
    for run in runs:
        parts.setdefault(text(key(run)), []).append(run)
    return list(parts.values())


def _named(name: str, details: Iterable[str]) -> str:
    return f"{name} ({listed})" if (listed := ", ".join(details)) else name


def _label(run: Run, firsts: list[Run]) -> str:
    """The method and its link, and each setting in which it departs from most groups of that method."""
    rivals = [other for other in firsts if other.settings["method"] == run.settings["method"]]
    keys = [key for key in differing(firsts, ("link.", "scripts.", "outside.")) if key in run.settings]
    for key in differing(rivals):
        alike = sum(other.settings.get(key) == run.settings.get(key) for other in rivals)
        # Where half have a setting and half lack it, naming the first half is enough.
        if key not in keys and 2 * alike < len(rivals) + (key in run.settings):
            keys.append(key)
    return _named(run.settings["method"], (f"{key}={text(run.settings.get(key))}" for key in keys))


def flags(games: list[Game]) -> list[str]:
    """What a reader must know before comparing."""
    runs, found = [run for game in games for run in game.runs], []
    if len(games) > 1:
        keys = ", ".join(differing(runs, "env")) or "env_args"
        found.append(
            f"These runs are of {len(games)} unlike games (they differ in {keys}). "
            "Each has its own section: do not compare scores between them."
        )
    for game in games:
        found += [f"{game.name}: {flag}" for flag in _unlike(game)]
    if unusual := Counter(run.status for run in runs if run.status != "finished"):
        counts = "; ".join(f"{count} {status}" for status, count in unusual.items())
        found.append(
            f"Not every run is finished ({counts}). "
            "These count in a group's means only if it has no finished run."
        )
    if unseeded := sum(run.summary.get("repeatable") is False for run in runs):
        found.append(f"{unseeded} of {len(runs)} runs are not repeatable from their seed.")
    return found


def _unlike(game: Game) -> Iterable[str]:
    runs = [run for group in game.groups if not group.random for run in group.runs]
    for key in differing(runs, "evaluation."):
        values = dict.fromkeys(text(run.settings.get(key)) for run in runs)
        yield f"the runs were evaluated differently: {key} is {' or '.join(values)}."
    if differing(runs, "link."):
        yield "the emulated links differ, which changes the seconds."
    elif any(key.startswith("link.") for run in runs for key in run.settings):
        yield "the links are emulated, and the seconds include their delays."
    for library in game.runs[0].summary["versions"]:
        versions = sorted({run.summary["versions"].get(library) for run in game.runs} - {None})
        if len(versions) > 1:
            yield f"the runs used different versions of {library}: {', '.join(versions)}."
    for group in game.groups:
        seeds = [run.experiment["seed"] for run in group.counted]
        if len(set(seeds)) < len(seeds):
            yield f"{group.label} has a seed more than once, so its intervals are too narrow."
