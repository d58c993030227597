"""Errors whose message is one line that a user can act on."""

import difflib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pydantic import BaseModel

Model = TypeVar("Model", bound="BaseModel")


class MarlwireError(Exception):
    """Anything that ends a command with one line instead of a traceback."""


class BadInput(MarlwireError):
    """A setting, file or message is wrong. On the wire: INVALID_ARGUMENT."""


class NotFound(MarlwireError):
    """A service does not hold that version or batch. On the wire: NOT_FOUND."""


class Refused(MarlwireError):
    """A service is not in a state to take that call. On the wire: FAILED_PRECONDITION."""


class CallFailed(MarlwireError):
    """A call failed or was answered wrongly; the message names the callee. On the wire: ABORTED."""


class Lost(CallFailed):
    """A service is unreachable, silent, or has restarted and lost its state. Setting it up again may help."""


def unknown(kind: str, name: str, valid: Iterable[str]) -> BadInput:
    """The error for a name that does not exist, with the nearest one that does."""
    nearest = difflib.get_close_matches(name.lower(), sorted(valid), n=1, cutoff=0)
    return BadInput(f"unknown {kind} {name!r}" + (f"; the nearest is {nearest[0]!r}" if nearest else ""))


def validated(model: type[Model], values: Any, prefix: str = "") -> Model:
    """`values` as a `model`, or a BadInput that names the first wrong key, with `prefix` before it."""
    from pydantic import ValidationError

    try:
        return model.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
    key = prefix + ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        raise unknown("setting", key, _keys(model, prefix))
    if fault["type"] == "missing":
        raise BadInput(f"{key} is required")
    if fault["type"] == "value_error":
        raise BadInput(f"{key}: {fault['ctx']['error']}" if fault["loc"] else str(fault["ctx"]["error"]))
    raise BadInput(f"{key or 'settings'}: {fault['msg'].replace('Input', 'it', 1)}, not {fault['input']!r}")


def _keys(model: Any, prefix: str) -> Iterable[str]:
    for name, field in model.model_fields.items():
        yield prefix + name
        if hasattr(field.annotation, "model_fields"):
            yield from _keys(field.annotation, f"{prefix}{name}.")
