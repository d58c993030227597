"""Rewrites the tables and plots of docs/results.md from results/, both under the working directory.

What stands between `<!-- NAME WORDS -->` and `<!-- end -->` is what the function NAME of `studies` or `speed`
makes of those words. It stays empty while one of its CSV files does not exist. `--no-plots` skips the plots.
"""

import re
import sys
from pathlib import Path

import speed
import studies
from sources import NotMeasured

PAGE = Path("docs/results.md")
MAKERS = vars(studies) | vars(speed)


def filled(marked: re.Match[str]) -> str:
    name, *words = marked[1].split()
    try:
        text = f"\n{MAKERS[name](*words)}\n\n"
    except NotMeasured as path:
        print(f"{marked[1]} stays empty: there is no {path}")
        text = ""
    return f"<!-- {marked[1]} -->\n{text}<!-- end -->"


page = re.sub(r"<!-- ([\w -]+) -->\n.*?<!-- end -->", filled, PAGE.read_text("utf-8"), flags=re.DOTALL)
PAGE.write_text(page, "utf-8")
if "--no-plots" not in sys.argv:
    import plots

    plots.draw_all(PAGE.parent / "figures")
