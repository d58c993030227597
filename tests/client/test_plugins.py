import copy
import json
import sys

import pytest

from marlwire.errors import BadInput
from marlwire.plugins import load

RULE = """
from __future__ import annotations
from dataclasses import dataclass
from plugin_sibling import LIMIT

@dataclass
class Rule:
    limit: int = LIMIT
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


def refusal(reference):
    with pytest.raises(BadInput) as caught:
        load(reference)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("file", ["plugin_rule.py", "my-rule.py", "json.py"])
def test_a_file_loads_once_with_its_siblings(folder, file):
    (folder / file).write_text(RULE)
    (folder / "plugin_sibling.py").write_text("LIMIT = 3")
    rule = load(f"{file}:Rule")
    assert copy.deepcopy(rule()) == rule(3)
    assert load(f"{folder / file}:Rule") is rule
    assert load("json:dumps") is json.dumps


def test_a_sibling_sees_the_same_objects(folder):
    (folder / "plugin_base.py").write_text("class Base: pass")
    (folder / "plugin_child.py").write_text("from plugin_base import Base\nclass Child(Base): pass")
    base = load("plugin_base.py:Base")
    assert issubclass(load("plugin_child.py:Child"), base)


def test_files_of_one_name_stay_apart(folder):
    for name in "ab":
        (folder / name).mkdir()
        (folder / name / "plugin.py").write_text(f"value = {name!r}")
    assert [load(f"{name}/plugin.py:value") for name in "aba"] == list("aba")


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("plugin.py", "FILE.py:name"),
        ("plugn.py:Rule", "unknown file 'plugn.py'; the nearest is 'plugin.py'"),
        ("nowhere/plugin.py:Rule", "nowhere/plugin.py: unknown file"),
        ("plugin.py:Rulle", "unknown name 'Rulle'; the nearest is 'Rule'"),
        ("json.decodr:scanstring", "the nearest is 'json.decoder'"),
        ("marlwir.errors:BadInput", "the nearest is 'marlwire'"),
    ],
)
def test_a_wrong_reference_gets_the_nearest(folder, reference, expected):
    (folder / "plugin.py").write_text("class Rule: pass\nother = 1")
    assert expected in refusal(reference)


@pytest.mark.parametrize("file", ["plugin.py", "my-plugin.py"])
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("raise ValueError('two\\nlines')", "ValueError: two lines"),
        ("json.loads('{')", "JSONDecodeError"),
        ("def broken(:", "SyntaxError"),
        ("import not_installed", "No module named 'not_installed'"),
        ("raise SystemExit(2)", "SystemExit: 2"),
    ],
)
def test_a_failing_import_names_its_line_every_time(folder, file, line, expected):
    (folder / file).write_text(f"import json\n{line}\n")
    for _ in range(2):
        message = refusal(f"{file}:json")
        assert expected in message
        assert f"{file}, line 2" in message
