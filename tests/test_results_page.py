import re
import shutil
import subprocess
import sys

import pytest

from support import ROOT

PAGE = (ROOT / "docs/results.md").read_text("utf-8")
PEERS = """tool,version,variant,seed,seconds_to_goal,steps_to_goal,steps_per_second,settings
marlwire,0.1.0,mappo,1,10,100,3000,the preset
marlwire,0.1.0,mappo,2,12,100,3000,the preset
marlwire,0.1.0,mappo,3,50,100,3000,the preset
quick,1.10,,1,30,900,1500,a | b
quick,1.10,,2,inf,inf,1500,a | b
quick,1.10,,3,42,900,1500,a | b
slow,2,tuned,1,,,100,c
"""


@pytest.fixture
def generated(tmp_path):
    def generate(page):
        (file := tmp_path / "docs/results.md").write_text(page, "utf-8")
        subprocess.run(
            [sys.executable, ROOT / "scripts/results_page", "--no-plots"], cwd=tmp_path, check=True
        )
        return file.read_text("utf-8")

    (tmp_path / "docs").mkdir()
    return generate


def test_the_page_has_the_tables_of_the_committed_results(generated, tmp_path):
    shutil.copytree(ROOT / "results", tmp_path / "results")
    emptied = re.sub(r"(<!-- .+ -->\n)(?:(?!<!--).*\n)*(<!-- end -->)", r"\1\2", PAGE)
    assert "seeds that do" in PAGE and "seeds that do" not in emptied
    assert generated(emptied) == PAGE, "run `make results`"


def test_a_race_is_judged_by_medians_and_a_table_with_no_results_is_empty(generated, tmp_path):
    (tmp_path / "results/bench").mkdir(parents=True)
    (tmp_path / "results/bench/peers.csv").write_text(PEERS)
    names = ("peers", "peer_ratios", "peer_settings", "scaling")
    page = generated("".join(f"<!-- {name} -->\nstale\n<!-- end -->\n" for name in names))
    assert "| marlwire mappo | 1-3 | 12 (10 to 50) | 100 | 3,000 |" in page
    assert "| quick | 1-3 | 42 (30 to not reached) |" in page
    assert "| marlwire mappo | times sooner than | 3.5 |  |" in page
    assert "| marlwire mappo | times the steps a second of | 2 | 30 |" in page
    assert r"| quick | 1.10 | a \| b |" in page
    assert page.endswith("<!-- scaling -->\n<!-- end -->\n")
