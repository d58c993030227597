"""Putting the page together, and writing its exports."""

import base64
import math
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2

from marlwire.errors import BadInput
from marlwire_services import tables
from marlwire_services.report import cells, comparison, details, drawing, groups, populations, runs, traffic
from marlwire_services.report.exhibits import Animation, Chart, Exhibit

MEDIA = {"svg": "image/svg+xml", "csv": "text/csv", "gif": "image/gif"}
DRAWN_RUNS = 8
"""Single runs whose charts are drawn, unless all are asked for. Each takes about half a second."""


def write(
    folders: Sequence[Path],
    out: Path,
    figures: Path | None = None,
    reach: float | None = None,
    regret: Path | None = None,
) -> list[str]:
    """What `marlwire report` does. Gives the warnings that head the page."""
    if reach is not None and not math.isfinite(reach):
        raise BadInput(f"--reach must be a finite score, not {reach}")
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise BadInput(f"--out must name an .html file, not {out}")
    found = runs.find(folders)
    games, regrets = groups.arrange(found), populations.read_regret(regret, found) if regret else {}
    flags = groups.flags(games)
    for folder in (out.parent, figures or out.parent):
        folder.mkdir(parents=True, exist_ok=True)
    sections, drawn = [], 0
    with tempfile.TemporaryDirectory() as scratch:
        exporter = _Exporter(figures or Path(scratch), ("svg", "png") if figures else ("svg",))
        for number, game in enumerate(games, 1):
            prefix = f"game{number}-" if len(games) > 1 else ""
            overview = [
                *comparison.exhibits(game, reach),
                *populations.combined_regret(game, regrets),
                *traffic.links(game),
                *comparison.own_figures(game),
                *comparison.inventory(game),
            ]
            close_ups = []
            for index, group in enumerate((group for group in game.groups if not group.random), 1):
                run = (group.counted or group.runs)[0]
                whole = list(details.exhibits(run))
                drawn += any(isinstance(each, Chart) for each in whole)
                kept = [e for e in whole if figures or drawn <= DRAWN_RUNS or not isinstance(e, Chart)]
                items = exporter.shown(kept, f"{prefix}group{index}-")
                close_ups.append((group.label, run, items, len(kept) < len(whole)))
            sections.append((game, exporter.shown(overview, prefix), close_ups))
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("marlwire_services.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("page.html").render(
        sections=sections, runs=found, flags=flags, reach=reach, grid=cells.grid
    )
    tables.replace_file(out, page.encode(errors="replace"))
    return flags


class _Exporter:
    def __init__(self, folder: Path, formats: Sequence[str]) -> None:
        self.folder, self.formats = folder, formats

    def shown(self, exhibits: Iterable[Exhibit], prefix: str) -> list[dict[str, Any]]:
        """Writes each one's files, and gives them as addresses that hold their own data."""
        shown = []
        for exhibit in exhibits:
            if isinstance(exhibit, Animation):
                name, files = f"{prefix}episode", {"gif": exhibit.gif}
            else:
                name = prefix + exhibit.name
                files = drawing.draw(exhibit, self.formats) if isinstance(exhibit, Chart) else {}
            for kind, data in files.items():
                (self.folder / f"{name}.{kind}").write_bytes(data)
            if not isinstance(exhibit, Animation) and (rows := exhibit.rows):
                tables.write(self.folder / f"{name}.csv", rows)
                files["csv"] = (self.folder / f"{name}.csv").read_bytes()
            links = {
                kind: f"data:{MEDIA[kind]};base64,{base64.b64encode(data).decode()}"
                for kind, data in files.items()
                if kind in MEDIA
            }
            shown.append({"exhibit": exhibit, "name": name, "links": links})
        return shown
