"""`marlwire values`"""

import base64
import shutil

import pytest
import yaml

from charts import values
from marlwire.errors import BadInput
from marlwire_services.cluster import values as chart_values
from marlwire_services.cluster.files import MAX_BYTES, Luggage
from marlwire_services.experiment import loading
from marlwire_services.orchestrator.roster import Roster
from support import ROOT


def roles(made):
    return {site["seat"]: [service["role"] for service in site["services"]] for site in made["sites"]}


def build(method, roster=None, images=None, **settings):
    return chart_values.build(loading.load(method, settings), roster or Roster(), images or {}, Luggage({}))


def test_own_code_and_outsiders(tmp_path):
    game, helper = tmp_path / "game.py", tmp_path / "helper.py"
    game.write_text((ROOT / "examples/own_game.py").read_text() + "\nprint('a: noisy game')\n")
    helper.touch()
    outsiders = [
        "--agent=friend_0=far:1",
        "--agent-image=friend_1=theirs:2",
        "--service=hub.environment=far:2",
    ]
    made = yaml.safe_load(
        values("dapm", {}, f"--env={game}:make", f"--file={helper}", "--seed=7", *outsiders)
    )
    experiment = yaml.safe_load(made["experiment"])
    assert "a" not in made and (experiment["env"], experiment["seed"]) == ("/files/game.py:make", 7)
    files = {file["name"]: base64.b64decode(file["base64"]) for file in made["files"]}
    assert files == {"game.py": game.read_bytes(), "helper.py": b""}
    assert made["seats"] == {"friend_0": {"address": "far:1"}, "friend_1": {"image": "theirs:2"}}
    assert made["hub"] == [{"name": "hub.runner", "role": "runner"}]
    assert made["outsideServices"] == {"hub.environment": "far:2"}
    assert roles(made)["friend_0"] == ["runner", "environment", "partner-model"]
    assert made["sites"][0]["services"][1]["ownCode"] == "/files/game.py:make"


def test_one_population_has_one_learning_site():
    assert list(roles(build("dyna-psro", env="harvest")).values()) == [
        ["agent", "runner", "environment", "world-model"],
        ["agent"],
    ]


def test_large_files_need_a_claim(tmp_path):
    (tmp_path / "profiles.csv").write_bytes(bytes(MAX_BYTES + 1))
    experiment = loading.load(
        "dapm", {"env": "voltage33", "env_args.profiles": str(tmp_path / "profiles.csv")}
    )
    with pytest.raises(BadInput, match="--claim CLAIM=FOLDER"):
        Luggage({}).moved(experiment)
    luggage = Luggage({"grid": str(tmp_path)})
    assert luggage.moved(experiment).env_args["profiles"] == "/claims/grid/profiles.csv"
    assert not luggage.entries()


def test_folders_keep_their_shape_and_names_may_not_clash(tmp_path):
    (tmp_path / "one/data").mkdir(parents=True)
    (tmp_path / "one/data/load.csv").touch()
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    luggage = Luggage({})
    assert str(luggage.add(tmp_path / "one/data")) == "/files/data"
    assert [entry["name"] for entry in luggage.entries()] == ["data/load.csv"]
    with pytest.raises(BadInput, match="would both be /files/data/load"):
        luggage.add(tmp_path / "two/data")


@pytest.mark.parametrize(
    ("roster", "images", "cause"),
    [
        (Roster(), {"agent_7": "x"}, "unknown seat 'agent_7'"),
        (Roster({"agent_0": "far:1"}), {"agent_0": "x"}, "both an address and an image"),
        (Roster({"agent_0": "far"}), {}, "not an address"),
        (Roster(services={"hub.enviroment": "far:1"}), {}, "nearest is 'hub.environment'"),
    ],
)
def test_bad_input(roster, images, cause):
    with pytest.raises(BadInput, match=cause):
        build("dapm", roster, images)
