"""Each world here breaks one rule."""

import secrets
import time

import numpy as np
import pytest

import certificates
from checking import blind, having, hosted, outcomes
from marlwire import RemoteEnv, plugins, tensors
from marlwire.errors import BadInput
from marlwire.server import Servicer
from marlwire.tls import Tls
from marlwire.v1 import environment_pb2 as pb
from marlwire.v1 import state_pb2
from marlwire_services.conformance import world, world_model
from marlwire_services.environment.servicer import EnvironmentServicer
from support import ROOT, command, game

Linear = plugins.subclass(f"{ROOT}/examples/own_world_model.py:Linear", Servicer)


class Saving(Linear):
    services = (*Linear.services, state_pb2.DESCRIPTOR.services_by_name["StateService"])

    def Export(self, request):
        return [state_pb2.ExportResponse(chunk=self.weights.tobytes())]

    def Import(self, requests):
        self.weights = np.frombuffer(requests[0].chunk).reshape(self.weights.shape)
        return state_pb2.ImportResponse()


def flawed(base, method, flaw):
    """A servicer in which `flaw(proper, request)` answers one method."""
    servicer = base()
    proper = getattr(servicer, method)
    setattr(servicer, method, lambda request: flaw(proper, request))
    return servicer


def other_game(proper, request):
    request.name = "spread3"
    return proper(request)


def no_rewards(proper, request):
    response = proper(request)
    response.frame.ClearField("rewards")
    return response


def no_sevens(proper, request):
    if request.seeds.shape == [7]:
        raise BadInput("seven")
    return proper(request)


def unseeded(proper, request):
    request.seeds.data = secrets.token_bytes(len(request.seeds.data))
    return proper(request)


def all_rows(proper, request):
    del request.rows[:]
    return proper(request)


def at_rest(proper, request):
    if request.HasField("states"):
        states = tensors.decode(request.states).copy()
        states[:, 4:8] = 0
        request.states.data = states.tobytes()
    return proper(request)


def sorted_rows(proper, request):
    request.rows.sort()
    return proper(request)


def tires(proper, request):
    time.sleep(request.actions[0].shape == [256])
    return proper(request)


def credulous(proper, request):
    return proper(request) if request.WhichOneof("start") else pb.ResetResponse()


def no_past(proper, request):
    if request.history.rewards.shape[:1] > [0]:
        raise BadInput("only first frames")
    return proper(request)


def peeks(proper, request):
    request.held_out = False
    return proper(request)


def no_error(proper, request):
    return type(proper(request))()


BREAKERS = [
    ("spaces", EnvironmentServicer, "Open", other_game, "it has the seats"),
    ("episodes", EnvironmentServicer, "Step", no_rewards, "a tensor is missing"),
    ("batch sizes", EnvironmentServicer, "Reset", no_sevens, "seven"),
    ("seeds", EnvironmentServicer, "Reset", unseeded, "in two ways"),
    ("partial reset", EnvironmentServicer, "Reset", all_rows, "expected shape [2], not [5]"),
    ("close", EnvironmentServicer, "Close", lambda *_: pb.CloseResponse(), "it accepted a closed batch"),
    ("repeated requests", lambda: blind(EnvironmentServicer(), request_id=0), None, None, "Step twice"),
    ("stale stamps", lambda: blind(EnvironmentServicer(), run_id=1), None, None, "another run"),
    ("fork", EnvironmentServicer, "Fork", sorted_rows, "other episodes than asked"),
    ("saved states", EnvironmentServicer, "Reset", at_rest, "a restored episode differently"),
    ("latency", EnvironmentServicer, "Step", tires, "did not answer Step"),
    ("malformed input", EnvironmentServicer, "Reset", credulous, "it accepted a Reset"),
    ("histories", Linear, "Reset", no_past, "only first frames"),
    ("observe", Linear, "Observe", peeks, "it learned from held-out steps"),
    ("observe", Linear, "Observe", no_error, "it gave the figures {}"),
    ("export and import", Saving, "Import", lambda *_: state_pb2.ImportResponse(), "predicts differently"),
]


@pytest.mark.parametrize(("rule", "base", "method", "flaw", "finding"), BREAKERS)
def test_a_world_that_breaks_one_rule_fails_just_that_one(rule, base, method, flaw, finding):
    role = "world-model" if base in (Linear, Saving) else "environment"
    settings = {"env_args.max_cycles": 6} | ({"wire.deadline_s": 0.8} if flaw is tires else {})
    with hosted(flawed(base, method, flaw) if method else base()) as address:
        found = outcomes(address, "spread2", role, settings=settings)
    assert having("FAIL", found) == {rule}
    assert finding in found[rule].finding


def test_every_rule_has_a_world_that_breaks_it():
    assert {breaker[0] for breaker in BREAKERS} == {rule.name for rule in world.RULES + world_model.RULES}


@pytest.mark.parametrize("name", ["spread3", "leaver", "joiner", "masked", "unlike", "matching"])
def test_our_own_environments_pass(name):
    own = None if name == "spread3" else game(name)
    with hosted(EnvironmentServicer(own)) as address:
        found = outcomes(address, own or name, "environment")
    assert set(found) - having("pass", found) == having("n/a", found)
    assert having("n/a", found) == ({"fork", "saved states"} if own else set())


def test_a_world_model_that_saves_passes_every_rule():
    with hosted(Saving()) as address:
        found = outcomes(address, game("leaver"), "world-model")
    assert having("pass", found) == {rule.name for rule in world_model.RULES}


def test_a_costly_game_is_spared_large_batches(monkeypatch):
    monkeypatch.setattr(world, "LARGE_BATCH_S", 0)
    with hosted(EnvironmentServicer()) as address:
        found = outcomes(address, "spread2", "environment")
    assert "1, 2, 7 episodes" in found["batch sizes"].finding and "; 7 rows: " in found["latency"].finding


def test_check_and_a_remote_env_reach_a_service_behind_tls(tmp_path):
    own, caller = certificates.make(tmp_path)
    with hosted(EnvironmentServicer(), tls=Tls.load(own)) as address:
        result = command("check", address, "--env", "spread2", "--role", "environment", "--tls", caller)
        env = RemoteEnv(address, "spread2", tls=Tls.load(caller))
        assert set(env.reset()[0]) == {"agent_0", "agent_1"}
        env.close()
    assert (result.returncode, result.stderr) == (0, "") and "pass  repeated requests" in result.stdout
