"""The plots of the results page and the README."""

from pathlib import Path

import matplotlib.pyplot as plt
from sources import NotMeasured, read

PAPER_SCORE, PAPER_QUERIES = -10.67, 3 * 750_000


def with_legend(figure: plt.Figure) -> plt.Figure:
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    return figure


def costs() -> plt.Figure:
    figure, axes = plt.subplots(1, 2, figsize=(8, 3.2), sharey=True, layout="constrained")
    studies = {"dapm": "spread3", "mappo": "spread3", "dyna-dapm": "dyna-dapm"}
    for axis, cost in zip(axes, ("partner_queries", "real_steps"), strict=True):
        for index, (method, study) in enumerate(studies.items()):
            curves = read(f"{study}/curves")
            for _, curve in curves[curves.method == method].groupby("seed"):
                (line,) = axis.plot(curve[cost], curve.score, color=f"C{index}", linewidth=1, alpha=0.8)
            line.set_label(method)
        axis.axhline(PAPER_SCORE, color="grey", linestyle=":", linewidth=1)
        axis.set(xlabel=cost.replace("_", " "), xscale="log")
    axes[0].plot(PAPER_QUERIES, PAPER_SCORE, "k*", label="the DAPM paper, as we read its unit")
    axes[0].set(ylabel="score on spread3")
    return with_legend(figure)


def _regret_curves(axis: plt.Axes, study: str, cost: str) -> None:
    """With one seed, the band is that of its episodes."""
    runs = read(f"{study}/regret")
    curves = read(f"{study}/regret_means") if runs.seed.nunique() > 1 else runs
    for method, curve in curves.groupby("method", sort=False):
        thousands = curve[cost] / 1000
        axis.plot(thousands, curve.sum_regret, marker=".", label=method)
        axis.fill_between(
            thousands, curve.sum_regret - curve.interval, curve.sum_regret + curve.interval, alpha=0.12
        )
    axis.set(xlabel=f"{cost.replace('_', ' ')}, thousands")


def regret() -> plt.Figure:
    figure, axes = plt.subplots(1, 2, figsize=(8, 3), sharey=True, layout="constrained")
    for axis, cost in zip(axes, ("real_steps", "partner_queries"), strict=True):
        _regret_curves(axis, "harvest-timer", cost)
    axes[0].set(ylabel="SumRegret")
    return with_legend(figure)


def games() -> plt.Figure:
    figure, axes = plt.subplots(1, 3, figsize=(9, 3), layout="constrained")
    for axis, study in zip(axes, ("harvest", "harvest-rgb", "scissors"), strict=True):
        _regret_curves(axis, study, "real_steps")
        axis.set(title=study)
    axes[0].set(ylabel="SumRegret")
    return with_legend(figure)


def swap() -> plt.Figure:
    swapped, pairs = read("swap/swaps").iloc[-1], read("swap/pairs")
    figure, axes = plt.subplots(1, 2, figsize=(8, 2.8), layout="constrained")
    for axis, column, label in zip(
        axes, ("first_error", "probes"), ("error before the probes", "probes a site"), strict=True
    ):
        for partner, own in pairs.groupby("partner"):
            axis.plot(own.groupby("round")[column].mean(), label=f"models of {partner}")
        axis.axvline(swapped["round"] + 0.5, color="grey", linestyle=":", label=f"{swapped.seat} is swapped")
        axis.set(xlabel="round", ylabel=label)
    axes[1].legend(frameon=False)
    return figure


def link() -> plt.Figure:
    runs = read("link-curves/table").astype({"link.delay_ms": float, "link.mbit_s": float})
    figure, axes = plt.subplots(1, 2, figsize=(8, 2.8), sharey=True, layout="constrained")
    for axis, setting, label in zip(
        axes, ("link.delay_ms", "link.mbit_s"), ("round trip, ms", "Mbit/s"), strict=True
    ):
        for method, own in runs.dropna(subset=setting).groupby("method"):
            axis.plot(own[setting], own.seconds_to_reach, marker=".", label=method)
        axis.set(xlabel=f"{label} (emulated)")
    axes[0].set(ylabel="seconds to -12", ylim=0)
    axes[0].legend(frameon=False)
    axes[1].set(xscale="log")
    axes[1].set_xticks([30, 100, 300], ["30", "100", "300"])
    axes[1].minorticks_off()
    return figure


def draw_all(folder: Path) -> None:
    plt.rcParams |= {"axes.spines.top": False, "axes.spines.right": False}
    folder.mkdir(exist_ok=True)
    for draw in (costs, regret, games, swap, link):
        try:
            draw().savefig(folder / f"{draw.__name__}.png", dpi=110, metadata={"Software": None})
        except NotMeasured as path:
            print(f"{draw.__name__}.png is not drawn: there is no {path}")
