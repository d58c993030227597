"""The way into the pods for the files that an experiment names."""

import base64
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from marlwire.errors import BadInput
from marlwire_envs import catalogue
from marlwire_services.experiment import loading
from marlwire_services.experiment.presets import merge
from marlwire_services.experiment.settings import Experiment

FILES, CLAIMS = PurePosixPath("/files"), PurePosixPath("/claims")
MAX_BYTES = 300_000
"""Helm keeps a release, with two encoded copies of each file, in one Secret of at most 1 MiB."""


class Luggage:
    """Small files travel in the values. `claims` has the local folder whose copy each volume claim holds."""

    def __init__(self, claims: Mapping[str, str]) -> None:
        self.claims = {name: Path(folder).expanduser().resolve() for name, folder in claims.items()}
        self._files: dict[str, Path] = {}

    def add(self, path: Path) -> PurePosixPath:
        """Where the pods find that file or folder."""
        path = path.expanduser().resolve(strict=True)
        for claim, folder in self.claims.items():
            if path.is_relative_to(folder):
                return CLAIMS / claim / path.relative_to(folder)
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            name = file.relative_to(path.parent)
            if not file.is_file() or "__pycache__" in name.parts:
                continue
            if (other := self._files.setdefault(name.as_posix(), file)) != file:
                raise BadInput(f"{other} and {file} would both be {FILES / name} in the pods; rename one")
        if (size := sum(file.stat().st_size for file in self._files.values())) > MAX_BYTES:
            raise BadInput(
                f"with {path} the files come to {size:,} bytes, and the values hold {MAX_BYTES:,}; "
                "copy its folder to a volume, and give --claim CLAIM=FOLDER"
            )
        return FILES / path.name

    def moved(self, experiment: Experiment) -> Experiment:
        """The same experiment, with its files as the pods see them."""
        changes = {}
        code = {"env": experiment.env}
        code |= {f"{part}.kind": getattr(experiment, part).kind for part in ("partner_model", "query_rule")}
        for key, reference in code.items():
            if ".py:" in reference:
                file, _, name = reference.rpartition(":")
                changes[key] = f"{self.add(Path(file))}:{name}"
        for key in catalogue.FILE_OPTIONS.get(catalogue.family(experiment.env), ()):
            if isinstance(value := experiment.env_args.get(key), str):
                changes[f"env_args.{key}"] = str(self.add(Path(value)))
        return Experiment.model_validate(merge(experiment.model_dump(mode="json"), loading.nested(changes)))

    def entries(self) -> list[dict[str, str]]:
        return [
            {"name": name, "base64": base64.b64encode(file.read_bytes()).decode()}
            for name, file in self._files.items()
        ]
