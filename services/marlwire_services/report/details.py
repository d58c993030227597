"""One run from close by."""

from collections.abc import Iterator

from marlwire_services.report import curves, populations, traffic
from marlwire_services.report.exhibits import TITLES, Animation, Chart, Exhibit, Panel, Series, Table
from marlwire_services.report.runs import Run

PAIRS = {"error": "model error", "probes": "probes", "horizon": "n_j: steps left to the model"}


def exhibits(run: Run) -> Iterator[Exhibit]:
    if len(run.swaps):
        yield Table("swaps", "Swaps", "A swap takes effect after its round.", run.swaps.to_dict("records"))
    yield from populations.of_run(run)
    yield from _partner_models(run)
    yield from traffic.of_run(run)
    if (gif := run.path / "episode.gif").exists():
        yield Animation("An episode", gif.read_bytes())


def _partner_models(run: Run) -> Iterator[Exhibit]:
    pairs = run.table("pairs.csv")
    if pairs.empty:
        return
    means = pairs.groupby(["partner", "round"])[list(PAIRS)].mean()
    partners = list(enumerate(means.groupby("partner")))
    panels = []
    for column, title in PAIRS.items():
        series = [
            Series(f"models of {partner}", colour, table.index.get_level_values("round"), table[column])
            for colour, (partner, table) in partners
        ]
        panels.append(Panel("round", title, series, from_zero="y"))
    k = pairs.groupby("round").k.max()
    panels[-1].series.append(Series("k, the rollout's length", None, k.index, k, "dotted"))
    costs = [
        Series(TITLES[cost], colour, run.progress.index, run.progress[cost])
        for colour, cost in enumerate(("partner_queries", "real_steps"), len(partners))
    ]
    panels.append(Panel("round", "spent so far", costs, "y"))
    for panel in panels:
        panel.series += curves.swap_marks(run, run.swapped["round"])
    yield Chart("partner-models", "Partner models", "Means over the sites that model each partner.", panels)
