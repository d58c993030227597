"""Draws the manual's figures from the tables in results/."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

ROOT = Path(__file__).parent.parent


def table(name: str) -> pd.DataFrame:
    return pd.read_csv(ROOT / "results" / f"{name}.csv")


def regret() -> None:
    figure, axes = plt.subplots(1, 2, figsize=(8, 3), sharey=True, layout="constrained")
    for method, curve in table("harvest-timer/regret_means").groupby("method", sort=False):
        for axis, cost in zip(axes, ("real_steps", "partner_queries"), strict=True):
            thousands = curve[cost] / 1000
            axis.plot(thousands, curve.sum_regret, marker=".", label=method)
            axis.fill_between(
                thousands, curve.sum_regret - curve.interval, curve.sum_regret + curve.interval, alpha=0.12
            )
            axis.set(xlabel=f"{cost.replace('_', ' ')}, thousands")
    axes[0].set(ylabel="SumRegret")
    axes[1].legend(frameon=False)
    save(figure, "regret")


def swap() -> None:
    swapped, pairs = table("swap/swaps").iloc[-1], table("swap/pairs")
    figure, axes = plt.subplots(1, 2, figsize=(8, 2.8), layout="constrained")
    for axis, column, label in zip(
        axes, ("first_error", "probes"), ("error before the probes", "probes a site"), strict=True
    ):
        for partner, own in pairs.groupby("partner"):
            axis.plot(own.groupby("round")[column].mean(), label=f"models of {partner}")
        axis.axvline(swapped["round"] + 0.5, color="grey", linestyle=":", label=f"{swapped.seat} is swapped")
        axis.set(xlabel="round", ylabel=label)
    axes[1].legend(frameon=False)
    save(figure, "swap")


def link() -> None:
    runs = table("link-curves/table")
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
    save(figure, "link")


def save(figure: plt.Figure, name: str) -> None:
    (folder := ROOT / "docs" / "figures").mkdir(exist_ok=True)
    figure.savefig(folder / f"{name}.png", dpi=110, metadata={"Software": None})


if __name__ == "__main__":
    plt.rcParams |= {"axes.spines.top": False, "axes.spines.right": False}
    for draw in (regret, swap, link):
        draw()
