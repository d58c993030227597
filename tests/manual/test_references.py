"""What the pages' prose points to exists: pages, headings, code, commands, options and settings."""

import ast
import re
import shlex

import pytest

from manual import pages
from manual.pages import PAGES
from manual.reader import command_line, recipe
from marlwire_services import listing
from support import ROOT

SETTINGS = set(re.findall(r"^\| `(\w+\.\w+)`", listing.settings(), re.M))
SETTING = re.compile(rf"(?<![\w./-])(?:{'|'.join({key.split('.')[0] for key in SETTINGS})})\.\w+")
FILE_ENDINGS = (".py", ".yaml", ".csv", ".zip", ".html", ".png", ".md")
OTHER_PROGRAMS_OPTIONS = {"--build-arg", "--help"}


def defines(path, name):
    """`name` is a function, a class, or `Class.method`."""
    node = ast.parse(path.read_text())
    for part in name.split("."):
        node = node and next((child for child in node.body if getattr(child, "name", "") == part), None)
    return node is not None


def broken_links(text, page):
    for label, target in pages.links(text):
        file, _, anchor = target.partition("#")
        path, symbol = page.parent / file if file else page, re.fullmatch(r"`([\w.]+)(?<!\.py)`", label)
        if "://" not in target and (
            not path.exists()
            or (anchor and anchor not in pages.anchors(path.read_text()))
            or (symbol and path.suffix == ".py" and not defines(path, symbol[1]))
        ):
            yield target


def options(*names):
    known = command_line().commands
    return {o for name in names or known for p in known[name].params for o in (*p.opts, *p.secondary_opts)}


def unknown_names(text):
    for span in pages.spans(text):
        program, *words = span.split() or [""]
        used = set(re.findall(r"(?<!\S)--[\w-]+", span)) - OTHER_PROGRAMS_OPTIONS
        if program == "marlwire" and words and words[0] != "--help":
            yield from used - options(words[0]) if words[0] in command_line().commands else words[:1]
        elif program.startswith("--"):
            yield from used - options()
        elif program == "make" and words and "NAME" not in span:
            recipe(shlex.split(span)[1:])
        elif program == "python" and words and words[0].endswith(".py") and not (ROOT / words[0]).exists():
            yield words[0]
        yield from (k for k in SETTING.findall(span) if k not in SETTINGS and not k.endswith(FILE_ENDINGS))


@pytest.mark.parametrize("page", PAGES)
def test_all_that_a_page_names_exists(page):
    text = PAGES[page].read_text()
    assert [*broken_links(text, PAGES[page]), *unknown_names(text)] == []


def test_every_page_can_be_reached_from_the_readme():
    reached = ["README.md"]
    for page in reached:
        linked = {
            target.partition("#")[0].rpartition("/")[2] for _, target in pages.links(PAGES[page].read_text())
        }
        reached += linked & PAGES.keys() - set(reached)
    assert PAGES.keys() - set(reached) <= {"CHANGELOG.md"}


def test_what_does_not_exist_is_found():
    links = ["absent.md", "files.md#absent", "../examples/own_agent.py"]
    text = " ".join(f"[`Nearest.learn`]({link})" for link in links)
    assert list(broken_links(text, PAGES["files.md"])) == links
    text = "`marlwire walk`, `marlwire list --env x`, `--absent`, `python absent.py`, `--set wire.absent=1`"
    assert list(unknown_names(text)) == ["walk", "--env", "--absent", "absent.py", "wire.absent"]
