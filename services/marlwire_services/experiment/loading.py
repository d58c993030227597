"""From a method name or a file, and changes to it, to a validated experiment."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from marlwire.errors import BadInput, validated
from marlwire_envs import catalogue
from marlwire_services.experiment import presets
from marlwire_services.experiment.presets import Settings, merge
from marlwire_services.experiment.settings import Experiment


class _Loader(yaml.SafeLoader):
    """Refuses a key that is given twice, and reads 1e-3 as a number and a date as text."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?[0-9.]+[eE][-+]?[0-9]+$"), None)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda loader, node: node.value)


def parse(text: str | bytes, origin: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise BadInput(f"{origin}{line}: {error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise BadInput(f"{origin}: {' '.join(str(error).split())}") from None


def read(path: Path) -> Settings:
    settings = parse(path.read_bytes(), str(path))
    if not isinstance(settings, dict):
        raise BadInput(f"{path}: expected lines of the form 'key: value'")
    return settings


def assignments(texts: Iterable[str], form: str) -> dict[str, str]:
    """Options such as `KEY=VALUE`."""
    pairs = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not key or not equals:
            raise BadInput(f"{text!r} is not of the form {form}")
        pairs[key.strip()] = value
    return pairs


def nested(settings: Settings) -> Settings:
    """Dotted keys such as `learner.discount` as sections."""
    layers = []
    for key, value in settings.items():
        for part in reversed(str(key).split(".")):
            value = {part: value}
        layers.append(value)
    return merge(*layers)


def anchored(settings: Settings, folder: Path, env: str) -> Settings:
    """With the files that it names made absolute, so that it means the same from any directory."""
    places = [("env",), ("partner_model", "kind"), ("query_rule", "kind")]
    places += [("env_args", key) for key in catalogue.FILE_OPTIONS.get(catalogue.family(env), ())]
    for place in places:
        value: Any = settings
        for key in place:
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, str) and (place[0] == "env_args" or ".py:" in value):
            absolute = str((folder / Path(value).expanduser()).resolve())
            settings = merge(settings, nested({".".join(place): absolute}))
    return settings


def load(source: str | Path, changes: Settings | None = None) -> Experiment:
    """`source` is a method or a file."""
    path = Path(source)
    is_file = path.suffix.lower() in (".yaml", ".yml") or (path.is_file() and source not in presets.names())
    return resolve(read(path) if is_file else {"method": str(source)}, path.parent, changes or {})


def resolve(given: Settings, folder: Path, changes: Settings) -> Experiment:
    """Paths in `given` are relative to `folder`, and those in `changes` to the working directory."""
    given, changes = nested(given), nested(changes)
    env = str(changes.get("env", given.get("env", Experiment.model_fields["env"].default)))
    given = merge(anchored(given, folder, env), anchored(changes, Path(), env))
    if not given.get("method"):
        # A misspelt key is the likelier cause, so it is looked for first.
        validated(Experiment, given | {"method": "", "budget": {"rounds": 0}})
        raise BadInput(f"method is required; it is one of {', '.join(presets.names())}")
    family = catalogue.family(env)
    given["method"] = str(given["method"]).lower()
    if family != "own":
        given["env"] = env = env.lower()
    return validated(Experiment, merge(presets.settings(given["method"], env, family), given))
