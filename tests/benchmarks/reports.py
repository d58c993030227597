"""`marlwire report` on one run, and on a hundred copies of it under other seeds and settings."""

import shutil
import subprocess
from itertools import product

import harness
import yaml

from support import MARLWIRE, SMALL

SETTINGS = SMALL | {"budget.rounds": 10, "rollout.episodes": 4, "rollout.steps": 2, "evaluation.every": 1}
SETTINGS |= {"env_args.max_cycles": 5, "learner.epochs": 1, "partner_model.updates": 1}
SIZES = [(1, 1), (10, 10)]


def copies(run, folder, groups, seeds):
    experiment = yaml.safe_load((run / "experiment.yaml").read_text())
    for group, seed in product(range(groups), range(seeds)):
        copy = shutil.copytree(run, folder / f"{group}-{seed}", ignore=shutil.ignore_patterns("logs"))
        learner = experiment["learner"] | {"epochs": 1 + group}
        (copy / "experiment.yaml").write_text(yaml.safe_dump(experiment | {"seed": seed, "learner": learner}))


def measure():
    with harness.scratch() as run:
        subprocess.run(harness.run_command("dapm", SETTINGS, run), check=True, capture_output=True)
        for groups, seeds in SIZES:
            with harness.scratch() as folder:
                copies(run, folder, groups, seeds)
                page = folder / "report.html"
                seconds = harness.command_seconds([*MARLWIRE, "report", folder, "--out", page], 1)
                size = {"runs": groups * seeds, "groups": groups}
                yield size | {"seconds": seconds, "page_mb": page.stat().st_size / 1e6}


if __name__ == "__main__":
    harness.publish("reports", measure)
