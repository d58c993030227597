"""Nested data with arrays as safetensors bytes, with no pickle."""

import json
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from marlwire.data import Array, Experience, History, Lesson, View
from marlwire.errors import BadInput

_KINDS: dict[str, Any] = {kind.__name__: kind for kind in (View, Experience, History, Lesson)}


def pack(tree: Any) -> bytes:
    """JSON's types, arrays, and the batches of `marlwire.data`. Tuples come back as lists."""
    arrays: dict[str, Array] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = np.ascontiguousarray(value)
            return {"@array": name}
        return {"@kind": type(value).__name__, **vars(value)}

    outline = np.frombuffer(json.dumps(tree, default=encode).encode(), np.uint8)
    return safetensors.numpy.save(arrays | {"outline": outline})


def unpack(data: bytes) -> Any:
    def decode(entries: dict[str, Any]) -> Any:
        if "@array" in entries:
            return arrays[entries["@array"]]
        return _KINDS[entries.pop("@kind")](**entries) if "@kind" in entries else entries

    try:
        arrays = safetensors.numpy.load(data)
        return json.loads(arrays["outline"].tobytes(), object_hook=decode)
    except (SafetensorError, KeyError, TypeError, ValueError):
        raise BadInput("these bytes are not a saved state") from None
