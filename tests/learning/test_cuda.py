"""These run only where torch has a CUDA device."""

import numpy as np
import pytest
import torch

import marlwire
from marlwire.agent import Query, Setup
from marlwire_envs.catalogue import open_built_in
from marlwire_services.agent.built_in import build
from marlwire_services.conformance import samples
from marlwire_services.learning.settings import WorldModelSettings
from marlwire_services.learning.world_model import WorldModel
from marlwire_services.world_model.imagined import Imagined
from support import SMALL, TINY_PSRO, TINY_WORLD, command

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")

ON_CUDA = {f"{section}.device": "cuda" for section in ("learner", "partner_model", "world_model")}
PIXELS = ("harvest-rgb", {"sprite_size": 8})


@pytest.mark.parametrize("game", [PIXELS, ("scissors", {}), ("harvest", {}), ("spread3", {})])
def test_a_world_model_learns_as_on_the_cpu_and_its_weights_move_there(game):
    real = samples.play(open_built_in(*game))
    cpu, cuda = (WorldModel(real.game, WorldModelSettings(device=name), 0) for name in ("cpu", "cuda"))
    assert all(weight.is_cuda for weight in cuda.dynamics.parameters())
    on_cpu, on_cuda = ([model.learn(real.history)["loss"] for _ in range(5)] for model in (cpu, cuda))
    assert on_cuda == pytest.approx(on_cpu, rel=0.02)
    before = cuda.measure(real.history)
    for _ in range(100):
        cuda.learn(real.history)
    after = cuda.measure(real.history)
    assert after["observation_error"] < before["observation_error"] / 2

    cpu.restore(cuda.save())
    assert cpu.measure(real.history)["observation_error"] == pytest.approx(
        after["observation_error"], abs=0.01
    )
    rows, actions = np.arange(samples.EPISODES), [a[2] for a in real.history.actions]
    start = samples.part(real.history, 2, rows)
    frames = [Imagined(model, start, 0).fork(rows).step(rows, actions) for model in (cpu, cuda)]
    assert np.isclose(*(frame.views[0].leaves[-1] for frame in frames), atol=0.01).mean() > 0.99
    assert frames[1].rewards == pytest.approx(frames[0].rewards, abs=0.01)


@pytest.mark.parametrize("algorithm", ["ppo", "impala"])
def test_a_policy_on_pixels_that_learned_there_acts_alike_on_the_cpu(algorithm):
    real = samples.play(open_built_in(*PIXELS))
    cpu, cuda = (
        build(Setup(real.game.seats, 0, settings={"algorithm": algorithm, "device": name}))
        for name in ("cpu", "cuda")
    )
    cuda.learn(real.history.of(0), 0)
    memory = np.zeros((len(real.views[0]), cpu.memory_size), np.float32) if cpu.memory_size else None
    query = Query(real.views[0], details=True, memory=memory)
    learned = cuda.snapshot().act(query).probabilities
    assert cpu.act(query).probabilities != pytest.approx(learned, abs=0.002)
    cpu.restore(cuda.save())
    assert cpu.act(query).probabilities == pytest.approx(learned, abs=0.002)


@pytest.mark.parametrize("method", ["dyna-psro-dapm", "dyna-psro-paper"])
def test_psro_plans_on_pixels_and_its_regret_is_measured(method, tmp_path):
    settings = TINY_PSRO | ON_CUDA | {"env": "harvest-rgb", "env_args.sprite_size": 8}
    settings |= {"planning.from_epoch": 1, "evaluation.episodes": 2, "psro.payoff_episodes": 2}
    last = marlwire.run(method, rounds=1, out=tmp_path, settings=settings).progress[-1]
    assert last["model_steps"] > 0 and last["world_accuracy"] > 0
    done = command("regret", tmp_path, "--episodes=2")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("method", ["dyna-dapm", "masac", "matd3"])
def test_other_methods_run(method, tmp_path):
    settings = SMALL | ON_CUDA | {"env": "spread3"} | (TINY_WORLD if method == "dyna-dapm" else {})
    last = marlwire.run(method, rounds=2, out=tmp_path, settings=settings).progress[-1]
    assert last["round"] == 2 and np.isfinite(last["score"])
