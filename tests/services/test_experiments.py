import pytest
import yaml

from marlwire import MarlwireError
from marlwire_services import listing, tables
from marlwire_services.experiment import loading, presets
from marlwire_services.sweep import plan
from support import ROOT


@pytest.mark.parametrize("method", presets.names())
@pytest.mark.parametrize("env", ["spread3", "spread5", "voltage33", "mpe2.simple_v3"])
def test_a_resolved_experiment_reads_back_the_same(method, env, tmp_path):
    experiment = loading.load(method, {"env": env})
    (tmp_path / "e.yaml").write_text(yaml.safe_dump(experiment.model_dump(mode="json")))
    assert loading.load(tmp_path / "e.yaml") == experiment


@pytest.mark.parametrize(
    "file", [ROOT / "examples/quick-start.yaml", *sorted(ROOT.glob("studies/*.yaml"))], ids=lambda p: p.name
)
def test_every_study_is_valid(file):
    trials = plan.load(file, {}).trials
    assert len({trial.experiment.model_dump_json() for trial in trials}) == len(trials)
    assert len(trials) == 1 if file.stem == "scissors-random" else len(trials) > 1


def test_names_may_be_in_any_letter_case():
    clean = loading.load("dapm", {"env": "spread5", "learner.algorithm": "sac"})
    assert loading.load("DAPM", {"env": "Spread5", "learner.algorithm": "SAC"}) == clean


def test_changes_win_over_the_file_and_paths_follow_their_origin(tmp_path, monkeypatch):
    text = "method: dapm\nenv: voltage33\nenv_args: {net: n.json}\n"
    text += "learner.clip: 1e-1\nlearner: {epochs: 2}\nseed: 1\n"
    (tmp_path / "e.yaml").write_text(text, "utf-8-sig", newline="\r\n")
    monkeypatch.chdir(ROOT)
    experiment = loading.load(tmp_path / "e.yaml", {"seed": 2, "env_args.profiles": "p.csv"})
    assert (experiment.seed, experiment.learner.clip, experiment.learner.epochs) == (2, 0.1, 2)
    assert experiment.env_args["net"] == str(tmp_path / "n.json")
    assert experiment.env_args["profiles"] == str(ROOT / "p.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("method: dpam", "unknown method 'dpam'; the nearest is 'dapm'"),
        ("Method: dapm", "unknown setting 'Method'; the nearest is 'method'"),
        ("seed: 1", "method is required"),
        ("method: dapm\nenv: sprad3", "unknown game 'sprad3'; the nearest is 'spread3'"),
        ("method: dapm\nlearner: {discont: 1}", "the nearest is 'learner.discount'"),
        ("method: dapm\nrounds: 5", "the nearest is 'budget.rounds'"),
        ("method: dapm\nseed: many", "seed: it should be a valid integer.*'many'"),
        ("method: dapm\nbudget: {rounds: yes}", "budget.rounds: .*True"),
        ("method: dapm\nlearner: 3", "learner: .*not 3"),
        ("method: dapm\nbudget: {rounds: null}", "budget: set at least one limit"),
        ("method: dapm\nrollout: {episodes: 0}", "nothing would be played"),
        ("method: dapm\nseed: 1\nseed: 2", "line 3: seed is given twice"),
        ("method: [dapm", "line 1"),
        ("method: !!python/name:os.system", "line 1"),
        ("", "expected lines of the form"),
    ],
)
def test_a_wrong_file_is_refused_in_one_line(text, cause, tmp_path):
    (tmp_path / "e.yaml").write_text(text)
    with pytest.raises(MarlwireError, match=cause) as raised:
        loading.load(tmp_path / "e.yaml")
    assert "\n" not in str(raised.value)


def test_the_manual_lists_the_settings_as_they_are():
    assert listing.settings() in (ROOT / "docs/settings.md").read_text()


def test_names_stay_text_in_tables(tmp_path):
    tables.write(tmp_path / "t.csv", [{"name": "=1+1", "score": -1.5}, {"name": 'a,"b"'}])
    assert (tmp_path / "t.csv").read_text() == 'name,score\n\'=1+1,-1.5\n"a,""b""",\n'
