import sys

import marlwire
from checking import having, listening, outcomes, spread3_score
from support import ROOT, game

ON_A_FREE_PORT = """
import marlwire, runpy, sys
serve = marlwire.serve
marlwire.serve = lambda service, port: serve(service)
runpy.run_path(sys.argv[1], run_name="__main__")
"""


def example(name):
    return listening(sys.executable, "-c", ON_A_FREE_PORT, ROOT / "examples" / name)


def test_the_shortest_agent_beats_random_play():
    assert len((ROOT / "examples/own_agent.py").read_text().splitlines()) < 15
    with example("own_agent.py") as address:
        assert spread3_score(address) > -23


def test_the_learner_passes_check_and_learns(tmp_path):
    env = game("matching")
    settings = {"env_args.agents": 1, "evaluation": {"episodes": 200, "every": 1, "greedy": False}}
    with example("own_learner.py") as address:
        found = outcomes(address, env)
        result = marlwire.run(
            "mappo", env=env, rounds=20, out=tmp_path, agents={"agent_0": address}, settings=settings
        )
    assert set(found) - having("pass", found) == {"memory", "masks"} == having("n/a", found)
    assert result.progress[0]["score"] < 0.55 and result.summary["score"] > 0.85


def test_the_world_model_passes_check_and_learns():
    with example("own_world_model.py") as address:
        found = outcomes(address, "spread3", "world-model")
    assert set(found) - having("pass", found) == {"export and import"} == having("n/a", found)
    # Untaught, it predicts no change and no reward, for an error of 1.
    assert float(found["observe"].finding.split()[-1].rstrip(")")) < 0.2
