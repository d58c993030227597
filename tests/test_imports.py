"""Imports run one way. What a module reaches through others counts, and so do imports inside functions."""

import ast
import graphlib
import importlib.util
import re
import subprocess
import sys

import pytest

from support import ROOT


def services(names):
    return [f"marlwire_services.{name}" for name in names.split()]


WIRE = ["grpc", "google.protobuf", "marlwire.v1"]
ANSWERING = services("agent partner_model environment world_model")
OUTER = services("launcher cluster conduct api sweep report commands cli")
# For each layer: what it may not reach, and the exceptions, whose own imports are not followed.
LAYERS = {
    "marlwire": (["torch", "marlwire_envs", "marlwire_services"], []),
    "marlwire_envs": ([*WIRE, "torch", "marlwire_services"], []),
    "marlwire_services.games": ([*WIRE, "torch", "marlwire_envs", "marlwire_services"], []),
    "marlwire_services.learning": ([*WIRE, "marlwire_envs", "marlwire_services"], []),
    "marlwire_services.topology": ([*WIRE, "torch", *OUTER], []),
    # Only the orchestrator and the runners make calls.
    **{
        role: (["marlwire.calls", *services("runner orchestrator topology"), *OUTER], [])
        for role in ANSWERING
    },
    "marlwire_services.runner": (
        ["torch", "marlwire_envs", *ANSWERING, *services("orchestrator"), *OUTER],
        ["marlwire_envs.catalogue"],
    ),
    "marlwire_services.orchestrator": (
        ["torch", "marlwire_envs", *ANSWERING, *services("runner"), *OUTER],
        ["marlwire_envs.catalogue", "marlwire_services.runner.client"],
    ),
}
# Single imports, of a constant, that do not count.
TOLERATED = {
    "marlwire_services.environment.servicer": "marlwire.environment_client",
    "marlwire_services.world_model.servicer": "marlwire.world_model_client",
}


def imports(source, package):
    """Dotted names: of modules, and of what is taken from them."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def within(name, packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


@pytest.fixture(scope="module")
def sources():
    """Each module's package and text, by its name."""
    found = {}
    for folder in ("clients/python", "envs", "services"):
        for path in (ROOT / folder).rglob("*.py"):
            *package, stem = path.relative_to(ROOT / folder).with_suffix("").parts
            found[".".join([*package, stem]).removesuffix(".__init__")] = ".".join(package), path.read_text()
    return found


def graph_of(sources):
    def module(name):
        return name if name in sources else name.rpartition(".")[0] if name.startswith("marlwire") else name

    return {name: set(map(module, imports(text, package))) for name, (package, text) in sources.items()}


@pytest.fixture(scope="module")
def graph(sources):
    return graph_of(sources)


def breaches(graph, layer):
    """Each chain of imports that leads from the layer to something that it may not reach."""
    banned, exceptions = LAYERS[layer]
    chains = [[name] for name in graph if within(name, [layer])]
    assert chains, f"there is no {layer}"
    seen = {name for (name,) in chains}
    for chain in chains:
        for name in sorted(graph.get(chain[-1], set()) - seen - {*exceptions, TOLERATED.get(chain[-1])}):
            seen.add(name)
            if within(name, banned):
                yield " -> ".join([*chain, name])
            else:
                chains.append([*chain, name])


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_reaches_nothing_above_it(layer, graph):
    assert list(breaches(graph, layer)) == []


@pytest.mark.parametrize(
    ("layer", "module", "line"),
    [
        ("marlwire", "marlwire.seeds", "def late():\n import torch.nn"),
        ("marlwire_envs", "marlwire_envs.spread", "from marlwire import tensors"),
        ("marlwire_services.games", "marlwire_services.games.regret", "from ..learning import returns"),
        ("marlwire_services.agent", "marlwire_services.agent.scripts", "import marlwire.agent_client"),
        ("marlwire_services.runner", "marlwire_services.packing", "from .learning.ppo import PPO"),
        ("marlwire_services.orchestrator", "marlwire_services.tables", "from .runner import servicer"),
    ],
)
def test_a_wrong_import_is_found_however_it_is_written(layer, module, line, sources, graph):
    package, _ = sources[module]
    changed = graph_of(dict.fromkeys(sources, ("", "")) | {module: (package, line)})
    assert any(module in chain for chain in breaches(graph | {module: changed[module]}, layer))


def test_no_modules_import_each_other(graph):
    graphlib.TopologicalSorter({name: others - {name} for name, others in graph.items()}).prepare()


def test_one_module_builds_every_channel_and_server(sources):
    builds = re.compile(r"\b(in)?secure_channel\(|\b(grpc|aio)\.server\(")
    assert [name for name, (_, text) in sources.items() if builds.search(text)] == ["marlwire.transport"]


def test_nothing_imports_pickle(graph):
    pickles = ["pickle", "cloudpickle", "dill", "marshal", "shelve"]
    assert not [name for name, others in graph.items() if any(within(other, pickles) for other in others)]


def test_no_library_brings_torch_into_the_orchestrator():
    code = "import sys, marlwire_services.api, marlwire_services.orchestrator.psro\n"
    code += "sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
