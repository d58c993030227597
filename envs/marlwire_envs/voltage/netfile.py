"""Reading a pandapower JSON file as data alone.

pandapower's loader imports any module that a file names, so it is given only plain values and tables.
"""

import json
from pathlib import Path
from typing import Any

from pandapower import from_json_string

from marlwire.errors import BadInput

FIX = "save the network with pandapower.to_json"


def read_net(path: Path, convert: bool = True) -> Any:
    """`convert` updates files from older versions of pandapower, and takes most of the time."""
    if path.suffix.lower() in (".p", ".pkl", ".pickle"):
        raise BadInput(f"{path}: a pickle can run code, so it is never loaded; {FIX}")
    try:
        saved = json.loads(path.read_bytes())
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except json.JSONDecodeError as error:
        raise BadInput(f"{path}, line {error.lineno}, column {error.colno}: not JSON; {FIX}") from None
    except ValueError:
        raise BadInput(f"{path}: not JSON (pickles are never loaded); {FIX}") from None
    content = saved.get("_object") if _is(saved, "pandapowerNet") else None
    if not isinstance(content, dict):
        raise BadInput(f"{path}: not a pandapower network; {FIX}")
    try:
        parts = {name: _part(part) for name, part in content.items() if not name.startswith(("res_", "_"))}
        kept = {name: part for name, part in parts.items() if part is not None}
        net = {"_module": "pandapower.auxiliary", "_class": "pandapowerNet", "_object": kept}
        return from_json_string(json.dumps(net), convert=convert)
    except Exception as error:  # pandapower raises many kinds, UserWarning among them
        raise BadInput(f"{path}: pandapower cannot read this network: {first_line(error)}") from None


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _is(value: Any, kind: str) -> bool:
    return isinstance(value, dict) and value.get("_class") == kind


def _part(part: Any) -> Any:
    """None for an empty table: pandapower supplies those itself, much faster than it reads them."""
    if not _is(part, "DataFrame"):
        return _plain(part)
    table = _plain(json.loads(part["_object"]))
    if not table or (part.get("orient") == "split" and not table["data"]):
        return None
    layout = {key: _plain(part[key]) for key in ("orient", "dtype") if key in part}
    return {"_module": "pandas.core.frame", "_class": "DataFrame", "_object": json.dumps(table), **layout}


def _plain(value: Any) -> Any:
    """`value` with NumPy's numbers unwrapped, and None for controllers and all other saved objects."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "_module" not in value:
        return {key: _plain(item) for key, item in value.items()}
    inner = value.get("_object")
    return inner if value["_module"] == "numpy" and isinstance(inner, int | float) else None
