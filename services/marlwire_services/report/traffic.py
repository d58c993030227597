"""What crossed the wire: who talked to whom, how fast it answered, and what a link must carry."""

from collections.abc import Iterator

import pandas as pd

from marlwire_services.orchestrator.ledger import OVERHEAD
from marlwire_services.report import curves
from marlwire_services.report.exhibits import Chart, Exhibit, Panel, Series, Table
from marlwire_services.report.groups import Game
from marlwire_services.report.runs import Run

MEGABYTE, KILOBIT = 1e6, 125
DIRECTIONS = ("sent", "received")


def _by_second(run: Run) -> dict[str, pd.DataFrame]:
    """For each site, the bytes each way in each second that had any."""
    sums = run.table("traffic.csv").groupby(["site", "second"])[["sent_bytes", "received_bytes"]].sum()
    return {site: table.droplevel("site") for site, table in sums.groupby("site")}


def links(game: Game) -> Iterator[Exhibit]:
    rows = []
    for group in game.groups:
        runs = [] if group.random else [_by_second(run) for run in group.counted or group.runs]
        link = [f"{key[5:]}={value}" for key, value in group.settings.items() if key.startswith("link.")]
        for site in sorted({site for run in runs for site in run}):
            seeds = pd.concat({seed: run[site] for seed, run in enumerate(runs) if site in run})
            totals, peaks = seeds.groupby(level=0).sum().mean(), seeds.max()
            row = {"method": group.label, "site": site}
            row |= {f"{way}_MB": totals[f"{way}_bytes"] / MEGABYTE for way in DIRECTIONS}
            row |= {f"peak_{way}_kbit/s": peaks[f"{way}_bytes"] / KILOBIT for way in DIRECTIONS}
            rows.append(row | ({"emulated_link": ", ".join(link)} if link else {}))
    note = (
        "All-in, with overhead and framing. Megabytes are the mean of a run, and a peak is the busiest "
        "second of any run. On a slower link the same bytes take longer."
    )
    yield Table("links", "Sizing a link", note if rows else "These runs have no traffic.csv.", rows)


def of_run(run: Run) -> Iterator[Exhibit]:
    ledger = run.table("ledger.csv")
    if len(ledger):
        ledger["MB"] = (ledger.request_bytes + ledger.response_bytes) / MEGABYTE
        yield _talk(run, ledger[ledger.link == "network"])
        yield _latency(ledger)
    if sites := _by_second(run):
        seconds = range(int(max(table.index.max() for table in sites.values())) + 1)
        panels = [Panel("seconds", f"Mbit/s {way}", from_zero="y") for way in DIRECTIONS]
        for panel, way in zip(panels, DIRECTIONS, strict=True):
            for colour, (site, table) in enumerate(sites.items()):
                rate = table[f"{way}_bytes"].reindex(seconds, fill_value=0) / KILOBIT / 1000
                panel.series.append(Series(site, colour, seconds, rate))
            panel.series += curves.swap_marks(run, run.swapped.seconds)
        yield Chart("traffic", "Each site's traffic", "All-in, second by second.", panels)


def _talk(run: Run, ledger: pd.DataFrame) -> Table:
    sites = {service["name"]: service["site"] for service in run.summary["services"]}
    ends = [
        ledger[end].map(lambda name: sites.get(name, name.partition(".")[0])) for end in ("caller", "callee")
    ]
    table = ledger.groupby([*ends, "purpose"]).MB.sum().unstack()
    training = [purpose for purpose in table if purpose not in OVERHEAD]
    overhead = table.drop(columns=training).add_prefix("overhead: ")
    totals = {"training": table[training].sum(axis=1)}, {"all-in": table.sum(axis=1)}
    shown = table[training].assign(**totals[0]).join(overhead).assign(**totals[1])
    note = "Megabytes of requests and answers between sites, by purpose, without framing."
    return Table("talk", "Who talked to whom", note, shown.reset_index().to_dict("records"), training)


def _latency(ledger: pd.DataFrame) -> Table:
    sums = dict.fromkeys(("calls", "failed", "MB"), "sum") | dict.fromkeys(("p50_ms", "p99_ms"), "max")
    table = ledger.groupby(["link", "method", "purpose"]).agg(sums).reset_index()
    rows = table.sort_values(["link", "calls"], ascending=False).to_dict("records")
    note = "As the caller saw it, the callee's work included. Each percentile is that of the slowest pair."
    return Table("latency", "Latency", note, rows, folded=True)
