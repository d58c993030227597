"""A checkpoint: one zip file, with the orchestrator's state as JSON and each service's as opaque bytes."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from marlwire.errors import BadInput
from marlwire_services import tables

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


@dataclass
class Checkpoint:
    state: dict[str, Any]
    parts: dict[str, bytes]
    """By the name of the service."""


def write(path: Path, checkpoint: Checkpoint) -> None:
    """The file is replaced whole or not at all."""
    manifest = {"format_version": FORMAT_VERSION, "parts": list(checkpoint.parts), "state": checkpoint.state}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(MANIFEST, json.dumps(manifest))
        for number, part in enumerate(checkpoint.parts.values()):
            archive.writestr(f"parts/{number}", part)
    tables.replace_file(path, data.getvalue(), durable=True)


def read(path: Path) -> Checkpoint:
    """Every byte that is used is checked against the zip's own checksums."""
    data = io.BytesIO(path.read_bytes())
    try:
        with zipfile.ZipFile(data) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if (written := manifest["format_version"]) != FORMAT_VERSION:
                raise BadInput(f"{path} has format version {written}; this marlwire reads {FORMAT_VERSION}")
            parts = {name: archive.read(f"parts/{number}") for number, name in enumerate(manifest["parts"])}
            return Checkpoint(dict(manifest["state"]), parts)
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, KeyError, TypeError, ValueError):
        raise BadInput(f"{path} is truncated, damaged, or not a marlwire checkpoint") from None
