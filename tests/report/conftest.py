import json
import shutil

import pytest
import yaml

import marlwire
from marlwire_services import tables
from marlwire_services.experiment import loading, presets
from support import SMALL


@pytest.fixture(scope="session")
def real_run(tmp_path_factory):
    path = tmp_path_factory.mktemp("real") / "run"
    marlwire.run("dapm", rounds=2, out=path, settings=SMALL | {"rollout.episodes": 4, "pack": True})
    return path


@pytest.fixture
def made(real_run, tmp_path):
    """Copies of the real run in `tmp_path / "runs"`, with other settings, scores and tables."""

    def make(name, scores=(-9, -8, -7), cost=1, settings=None, summary=None, **files):
        path = shutil.copytree(real_run, tmp_path / "runs" / name)
        experiment = presets.merge(loading.read(path / "experiment.yaml"), loading.nested(settings or {}))
        (path / "experiment.yaml").write_text(yaml.safe_dump(experiment))
        noted = json.loads((path / "summary.json").read_text())
        (path / "summary.json").write_text(json.dumps(noted | (summary or {})))
        costs = {"seconds": 1, "partner_queries": 110, "target_queries": 10, "real_steps": 1000}
        costs |= {"model_steps": 0, "network_bytes": 5000}
        progress = [
            {"round": n, "score": score} | {key: n * cost * each for key, each in costs.items()}
            for n, score in enumerate(scores, 1)
        ]
        tables.write(path / "progress.csv", progress, ["round", "score", *costs])
        for file, lines in files.items():
            (path / f"{file}.csv").write_text("\n".join(lines) + "\n")
        return path

    return make
