"""Write the SimBench extract that `voltage33` ships. Needs the `simbench` package, version 1.6.3."""

from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas as pd

SOURCE = "simbench/networks/1-complete_data-mixed-all-0-sw"
TARGET = Path(__file__).parents[1] / "envs/marlwire_envs/voltage/data/simbench.npz"
FEEDERS = ("rural1", "rural2", "rural3", "semiurb4", "semiurb5", "urban6")


def extract(file: str, columns: list[str]) -> np.ndarray:
    """[series, quarter hours], each series as a share of its own peak."""
    table = pd.read_csv(distribution("simbench").locate_file(f"{SOURCE}/{file}"), sep=";", usecols=columns)
    return np.ascontiguousarray((table / table.max())[columns].to_numpy().T, np.float16)


if __name__ == "__main__":
    # SimBench's stamps follow summer time, but its rows are evenly spaced: the extract is in standard time.
    np.savez_compressed(
        TARGET,
        start=np.datetime64("2016-01-01T00:00:00"),
        interval_s=900,
        pv=extract("RESProfile.csv", [f"PV{i}" for i in range(1, 7)]),
        load=extract("LoadProfile.csv", [f"lv_{feeder}_pload" for feeder in FEEDERS]),
    )
    print(f"{TARGET}: {TARGET.stat().st_size:,} bytes")
