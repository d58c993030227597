"""The methods. A preset is an experiment file with two more keys: `about`, and `games` for each family."""

from pathlib import Path
from typing import Any

import yaml

from marlwire.errors import unknown

FOLDER = Path(__file__).with_name("presets")
Settings = dict[str, Any]


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("[!_]*.yaml"))


def _read(name: str) -> Settings:
    preset: Settings = yaml.safe_load((FOLDER / f"{name}.yaml").read_text("utf-8"))
    return preset


def about(method: str) -> str:
    return str(_read(method)["about"])


def settings(method: str, game: str, family: str) -> Settings:
    """What all methods share on that game, changed by the method it builds on, then by the method itself."""
    if method not in names():
        raise unknown("method", method, names())
    return _layers(method, game, family)


def _layers(name: str, game: str, family: str) -> Settings:
    preset = _read(name)
    preset.pop("about", None)
    games = preset.pop("games", {})
    base = {} if name == "_games" else _layers(preset.pop("method", "_games"), game, family)
    return merge(base, preset, games.get(family, {}), games.get(game, {}))


def merge(*layers: Settings) -> Settings:
    """Later layers win, key by key at every depth."""
    merged: Settings = {}
    for layer in layers:
        for key, value in layer.items():
            below = merged.get(key)
            merged[key] = (
                merge(below, value) if isinstance(below, dict) and isinstance(value, dict) else value
            )
    return merged
