"""What `marlwire list` prints."""

import json
from collections.abc import Iterator
from typing import Any

from marlwire_envs.catalogue import BUILT_IN
from marlwire_services.experiment import presets


def methods_and_games() -> str:
    games = BUILT_IN | {
        "meltingpot:NAME": "Any Melting Pot substrate, such as meltingpot:clean_up",
        "MODULE": "Any PettingZoo parallel game, such as mpe2.simple_tag_v4",
        "FILE.py:NAME": "A function that makes one",
    }
    sections = {"Methods": {name: presets.about(name) for name in presets.names()}, "Games": games}
    return "\n\n".join(
        "\n".join([title, *(f"  {name:18}{about}" for name, about in entries.items())])
        for title, entries in sections.items()
    )


def settings() -> str:
    """A Markdown table, with the values that hold unless a preset changes them."""
    from marlwire_services.experiment.settings import Experiment

    return "\n".join(["| key | default | meaning |", "| --- | --- | --- |", *_rows(Experiment, "")])


def _rows(section: Any, prefix: str) -> Iterator[str]:
    for name, field in section.model_fields.items():
        if hasattr(field.annotation, "model_fields"):
            yield from _rows(field.annotation, f"{prefix}{name}.")
        else:
            default = "" if field.is_required() else json.dumps(field.get_default(call_default_factory=True))
            meaning = " ".join(field.description.split())
            yield f"| `{prefix}{name}` | {default.replace(chr(34), '')} | {meaning} |"
