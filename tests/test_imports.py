"""Imports run one way."""

import ast
import subprocess
import sys

import pytest

from support import ROOT

SERVICES = "services/marlwire_services"
WIRE = ["grpc", "marlwire.v1", "marlwire.calls", "marlwire.server", "marlwire.transport"]
FORBIDDEN = {
    "clients/python/marlwire": ["torch", "marlwire_envs", "marlwire_services"],
    "envs/marlwire_envs": [*WIRE, "torch", "marlwire_services"],
    f"{SERVICES}/games": [*WIRE, "torch", "marlwire_envs"],
    f"{SERVICES}/learning": [
        *WIRE,
        "marlwire_envs",
        "marlwire_services.runner",
        "marlwire_services.orchestrator",
    ],
    f"{SERVICES}/runner": ["torch", "marlwire_envs", "marlwire_services.orchestrator"],
    f"{SERVICES}/orchestrator": [
        "torch",
        "marlwire_envs",
        *(
            f"marlwire_services.{name}"
            for name in ("agent", "environment", "world_model", "launcher", "runner.runner")
        ),
    ],
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (f"{prefix}{alias.name}." for alias in node.names)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_a_layer_knows_nothing_of_those_above_it(folder):
    found = {name: path.name for path in (ROOT / folder).rglob("*.py") for name in imports(path)}
    banned = tuple(f"{name}." for name in FORBIDDEN[folder])
    assert found and not {name: file for name, file in found.items() if name.startswith(banned)}


def test_the_orchestrator_never_loads_torch():
    code = "import sys, marlwire_services.api, marlwire_services.orchestrator.psro\n"
    code += "sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
