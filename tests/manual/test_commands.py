"""Every block of every page, in order, on small budgets."""

import csv
import json
import re

import pytest

from manual import pages
from manual.pages import PAGES, Block
from manual.reader import Reader
from manual.shell import Shell, warm_variables
from marlwire_services.experiment import loading
from marlwire_services.run_directory import FILES, FOLDERS
from support import table

GIVEN = {"protocol.md": "python examples/own_agent.py &"}
"""What a page takes to be running."""
REFERENCE = {span for page in ("files.md", "games.md") for span in pages.spans(PAGES[page].read_text())}


@pytest.fixture(scope="module")
def variables():
    with warm_variables() as found:
        yield found


@pytest.fixture
def reader(tmp_path, variables):
    with Shell(tmp_path, variables) as shell:
        yield Reader(shell)


def own_method(runs):
    """The user's model and rule serve every pair."""
    pairs = table(runs / "own-method", "pairs")
    assert len(pairs) == 6 and (pairs.probes == 48).all()
    assert (pairs.horizon == pairs.k * (pairs.error < 0.6)).all()
    assert (pairs.error > 0.5).all(), "our own model would start as uniform as the agents"


def own_agent(runs):
    """The TypeScript agent is probed, and the other seats learn."""
    ledger = table(runs / "typescript", "ledger")
    assert ledger.query("callee == 'agent_1' and purpose == 'probe'").rows.sum() > 0
    assert set(ledger.query("method == 'Learn'").callee) == {"agent_0", "agent_2"}


def swapping(runs):
    assert table(runs / "live", "swaps")[["name", "outcome"]].values.tolist() == [["Nearest", "swapped"]]
    assert len(table(runs.parent, "cross")) == 4


def measuring(runs):
    link = loading.load(runs / "far/experiment.yaml").link
    assert (link.delay_ms, link.mbit_s, link.sites["agent_1"].delay_ms) == (50, 20, 80)


OUTCOMES = {f"{f.__name__.replace('_', '-')}.md": f for f in (own_method, own_agent, swapping, measuring)}


def undocumented(run):
    """The files, columns and keys of a run that the reference leaves out."""
    names = {path.name + "/" * path.is_dir() for path in run.glob("[!.]*")}
    names |= json.loads((run / "summary.json").read_text()).keys()
    for path in set(run.glob("*.csv")) - {run / "returns.csv"}:
        names.update(next(csv.reader(path.read_text().splitlines()), []))
    return {re.sub("^world_.*", "world_*", name) for name in names} - REFERENCE


@pytest.mark.parametrize("page", PAGES | OUTCOMES)
def test_a_reader_can_follow_the_page(page, reader, tmp_path):
    reader.sh_block(GIVEN.get(page, ""))
    for block in pages.blocks(PAGES[page].read_text()):
        reader.follow(block)
    reader.shell.check_jobs()
    if page in OUTCOMES:
        OUTCOMES[page](tmp_path / "runs")
    for summary in tmp_path.glob("runs/**/summary.json"):
        assert undocumented(summary.parent) <= {"return"}, "only the example learner's own figure is free"


def test_the_reference_has_every_file_that_a_run_may_write():
    assert {*FILES, *(f"{folder}/" for folder in FOLDERS)} <= REFERENCE


@pytest.mark.parametrize(
    ("language", "text", "cause"),
    [
        ("sh", "marlwire run dapm --episodes 3", "No such option"),
        ("sh", "marlwire serve agent --load examples/own_agent.py:Gone", "has ended"),
        ("sh", "make study-absent", "needs studies/absent.yaml"),
        ("sh", "curl example", "no treatment"),
        ("console", "marlwire list", "no treatment"),
        ("", "$ marlwire list", "in a block of sh"),
        ("python", "import marlwire\nmarlwire.walk", "no attribute 'walk'"),
    ],
)
def test_a_wrong_or_unknown_block_fails(language, text, cause, reader):
    with pytest.raises(AssertionError, match=cause):
        reader.follow(Block(language, text, ""))
