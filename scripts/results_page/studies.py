"""The tables of the studies. Their rows are whichever methods the CSV files hold."""

import re

import pandas as pd
from cells import Column, grouped, markdown, mean, number, text, to_reach
from sources import SETTING, machine, read, study_caption

from marlwire_services.sweep.statistics import settled

METHOD = {"method": text("label")}
SCORE = {"score": mean("score", 2)}
COSTS = {"queries": mean("partner_queries"), "real steps": mean("real_steps")}
RANDOM = {"random play": mean("random_score", 1)}
PURPOSES = ("rollout", "plan", "probe", "payoff")


def _runs(study: str) -> pd.DataFrame:
    """With a `label` of the method and the varied settings, the `game`, and its `random_score`."""
    runs, games = read(f"{study}/runs"), read(f"{study}/games").drop_duplicates("game")
    varied = [key for key in runs if re.fullmatch(SETTING, key) and not key.startswith("env")]
    runs["label"] = [
        ", ".join([run["method"], *(f"`{key}={run[key]}`" for key in varied if pd.notna(run[key]))])
        for run in runs.to_dict("records")
    ]
    return games.merge(runs.assign(game=runs.get("env", games.game[0])), on="game")


def _table(studies: str, columns: dict[str, Column]) -> str:
    runs = pd.concat(map(_runs, studies.split()))
    return grouped(runs, ["game", "label"], columns, study_caption(*studies.split()))


def reach(study: str, seats: str, timed: str = "") -> str:
    """Seconds are shown only for a study that is marked as `timed`."""
    columns = {
        f"to reach {_runs(study).goal[0].removeprefix('score ')}": text("label"),
        "seeds that do": lambda runs: f"{runs.reached.sum()} of {len(runs)}",
        "queries": to_reach("partner_queries"),
        "interactions": to_reach("partner_queries", scale=1 / int(seats)),
        "real steps": to_reach("real_steps"),
        "MB": to_reach("network_bytes", 2, 1e-6),
    }
    return _table(study, columns | ({"seconds": to_reach("seconds", 1)} if timed else {}))


def final(study: str) -> str:
    runs, columns = _runs(study), {"at the end": text("label")} | SCORE | COSTS
    if runs.target_queries.any():
        columns["`target` queries among them"] = mean("target_queries")
    columns["steps overruled, %"] = mean("overruled_share", 1, 100)
    columns["MB"] = mean("network_bytes", 1, 1e-6)
    return f"{_table(study, columns)} Random play scores {runs.random_score[0]:.1f}."


def costs_plot() -> str:
    read("spread3/curves"), read("dyna-dapm/curves")
    return "![Score against partner queries and against real steps, a line a seed](figures/costs.png)"


def speaker_listener() -> str:
    return _table("speaker-listener", {"listener": text("label")} | SCORE | RANDOM | COSTS)


def own_speaker() -> str:
    runs, replaced = read("speaker-listener/own-speaker"), read("speaker-listener/own-speaker-replaced")
    runs = runs.assign(replaced=replaced.score)
    scores = {"with its own speaker": mean("score", 1), "with the outsider": mean("replaced", 1)}
    return grouped(runs, "seed", {"seed": text("seed")} | scores | COSTS)


def voltage() -> str:
    columns = {
        "controller": text("label"),
        "rate, year": mean("controllable_rate", 3),
        "rate, summer daytime": mean("summer_controllable_rate", 3),
        "line loss, kW": mean("line_loss_kw", 1),
        "interactions": mean("partner_queries", scale=1 / 6),
        "real steps": mean("real_steps"),
    }
    return _table("voltage33 voltage33-controls voltage33-scripts", columns)


def pettingzoo() -> str:
    return _table("pettingzoo", {"game": text("game", "`{}`")} | METHOD | SCORE | RANDOM | COSTS)


def _epochs(study: str) -> pd.DataFrame:
    """A row per run and epoch."""
    epochs = read(f"{study}/regret").merge(read(f"{study}/games"), "cross")
    return epochs.assign(label=epochs.method, study=study)


def _at(epoch: int, cell: Column) -> Column:
    """Counted from 0, or from -1 for the last."""
    return lambda epochs: cell(epochs.groupby("seed").nth(epoch))


def _regret(runs: pd.DataFrame) -> str:
    """With one seed, the interval is that of its episodes."""
    return mean("sum_regret", 2)(runs) + (f" ± {runs.interval.iloc[0]:.2f}" if len(runs) == 1 else "")


def harvest_timer() -> str:
    epochs = _epochs("harvest-timer")
    goal = epochs[epochs.method == "psro"].groupby("round").sum_regret.mean().iloc[-1]

    def to_settle(cost: str) -> Column:
        def cell(own: pd.DataFrame) -> str:
            epoch = settled(list(own.groupby("round").sum_regret.mean()), goal)
            return f"> {_at(-1, mean(cost))(own)}" if epoch is None else _at(epoch, mean(cost))(own)

        return cell

    columns = {
        "final SumRegret": _at(-1, _regret),
        "real steps to settle at `psro`'s": to_settle("real_steps"),
        "queries to settle": to_settle("partner_queries"),
    }
    return grouped(epochs, "method", METHOD | columns, study_caption("harvest-timer"))


def harvest_response() -> str:
    runs, first = _runs("harvest-response"), read("harvest-response/curves").query("round == 1")
    # A response's step costs one query, and a payoff episode's two.
    first = first.assign(before=2 * first.real_steps - first.partner_queries)[["method", "seed", "before"]]
    runs = runs.merge(first)
    baseline = runs[runs.method == "psro"].set_index("seed").response_score
    runs["gain"] = (runs.response_score - runs.seed.map(baseline)).where(runs.method != "psro")
    runs["steps"] = runs.rollout_queries - runs.before
    columns = {
        "second response": text("label"),
        "return": mean("response_score", 1),
        "less `psro`'s, by seed": mean("gain", 1),
        "real steps": mean("steps"),
        "`plan` queries": mean("plan_queries"),
    }
    return grouped(runs, "label", columns, study_caption("harvest-response"))


def harvest_timer_costs() -> str:
    queries = {f"`{purpose}` queries": mean(f"{purpose}_queries") for purpose in PURPOSES}
    totals = {"in all": text("label"), "epochs": mean("round"), "real steps": mean("real_steps")}
    return grouped(_runs("harvest-timer"), "label", totals | queries | {"seconds": mean("seconds")})


def harvest_timer_model() -> str:
    columns = {
        "world model, on held-out steps": text("label"),
        "cell accuracy": mean("world_accuracy", 3),
        "recall: apples": mean("world_recall_1", 2),
        "the other player": mean("world_recall_3", 2),
        "rewards": mean("world_reward_recall_1", 2),
    }
    return grouped(_runs("harvest-timer").query("model_steps > 0"), "label", columns)


def psro_games() -> str:
    studies = ("harvest", "harvest-rgb", "scissors", "scissors-random")
    last = {"final SumRegret": _regret} | COSTS
    columns = {"study": text("study", "`{}`")} | METHOD | {"random play": _at(0, mean("random_score", 1))}
    columns["responses' returns, by epoch"] = lambda epochs: ", ".join(
        f"{value:z.1f}" for value in epochs.groupby("round").response_score.mean()
    )
    columns |= {header: _at(-1, cell) for header, cell in last.items()}
    return grouped(pd.concat(map(_epochs, studies)), ["study", "method"], columns, study_caption(*studies))


def melting_pot_model() -> str:
    columns = {
        "world model, on held-out steps": text("game", "`{}`"),
        "tile accuracy": mean("world_accuracy", 3),
        "observation error": mean("world_observation_error", 2),
        "reward error": mean("world_reward_error", 2),
    }
    runs = pd.concat(map(_runs, ("harvest-rgb", "scissors")))
    return grouped(runs.query("model_steps > 0"), "game", columns)


def rps() -> str:
    exact = {"epochs": mean("round"), "exploitability": mean("exploitability", 3)}
    return _table("rps", {"game": text("game", "`{}`")} | METHOD | exact | COSTS)


def link_plot() -> str:
    image = "![Seconds to -12 against delay and against bandwidth](figures/link.png)"
    return f"{image}\n\n{study_caption('link-curves')}"


def swap() -> str:
    swapped, pairs = read("swap/swaps").iloc[-1], read("swap/pairs")
    pairs = pairs.assign(since=pairs["round"] - swapped["round"])
    near = pairs[(pairs.partner == swapped.seat) & pairs.since.between(0, 5)]
    means = near.groupby("since")[["first_error", "probes"]].mean().map(number)
    rows = (
        {"rounds since the swap": name} | means[column].rename(str).to_dict()
        for name, column in (("error before the probes", "first_error"), ("probes a site", "probes"))
    )
    return markdown(rows, f"`make study-swap`, seed 100; {machine('swap')}.")


def faults() -> str:
    columns: dict[str, Column] = {
        "method": text("method"),
        "SIGKILLs": lambda kills: str(len(kills)),
        "of the orchestrator": lambda kills: str(kills.victim.str.startswith("orchestrator").sum()),
        "in the middle of a checkpoint": lambda kills: str(kills.victim.str.endswith("checkpoint").sum()),
        "ends as an unbroken run": lambda kills: "yes" if kills.same_as_unbroken.all() else "no",
    }
    caption = f"`make test-faults`; {machine('resilience')}."
    return grouped(read("resilience/faults"), "method", columns, caption)


def soak() -> str:
    processes = read("resilience/soak")
    row = {
        "processes": len(processes),
        "most MB gained by one": (processes.late_mb - processes.early_mb).max(),
        "most threads gained": (processes.late_threads - processes.early_threads).max(),
    }
    caption = f"`make test-soak`; {machine('resilience')}."
    return markdown([{header: number(value) for header, value in row.items()}], caption)
