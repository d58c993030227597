"""What users import. Names load on first use, and none of them imports torch."""

import importlib
from typing import Any

_HOMES = {
    "Agent": "marlwire.agent",
    "Query": "marlwire.agent",
    "Setup": "marlwire.agent",
    "Answer": "marlwire.data",
    "Experience": "marlwire.data",
    "Lesson": "marlwire.data",
    "MarlwireError": "marlwire.errors",
    "RemoteEnv": "marlwire.parallel_env",
    "Pair": "marlwire.query_rule",
    "QueryRule": "marlwire.query_rule",
    "serve": "marlwire.serving",
    "run": "marlwire_services.api",
    "resume": "marlwire_services.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'marlwire' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
