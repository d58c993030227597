"""The list of services that `marlwire serve --plan` runs in one process."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from marlwire.errors import BadInput, validated


class Planned(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(min_length=1)
    role: str
    own_code: str | None = None
    seat: str = ""
    port: int = 0
    host: str = "127.0.0.1"
    tls: bool = False


def load(source: str) -> list[Planned]:
    """From JSON text, or from the file of that name."""
    inline = source.lstrip().startswith(("[", "{"))
    try:
        entries = json.loads(source if inline else Path(source).read_bytes())
    except ValueError as error:
        raise BadInput(f"{'the plan' if inline else source} is not valid JSON: {error}") from None
    if not entries or not isinstance(entries, list):
        raise BadInput('a plan is a list of services, such as [{"name": "a", "role": "agent", "port": 7000}]')
    plan = [validated(Planned, entry, f"plan.{index}.") for index, entry in enumerate(entries)]
    names = [service.name for service in plan]
    for name in names:
        if names.count(name) > 1:
            raise BadInput(f"the plan has two services named {name!r}")
    return plan
