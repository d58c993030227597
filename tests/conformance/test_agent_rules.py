"""Each agent here breaks one rule."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import pytest

import marlwire
from checking import blind, having, hosted, outcomes
from marlwire import codec, tensors
from marlwire.agent_client import AgentClient
from marlwire.agent_servicer import AgentServicer
from marlwire.errors import BadInput, CallFailed
from marlwire.v1 import agent_pb2 as pb
from marlwire_envs import zoo
from marlwire_services import roles
from marlwire_services.conformance import agent, learner, samples
from support import command, connected, free_port, game, synchronous

SPREAD, MASKED = "spread2", game("masked")


class Acts(marlwire.Agent):
    def __init__(self, policy=lambda query: zeros(query), **traits):
        self.policy = policy
        vars(self).update(traits)

    def act(self, query):
        return self.policy(query)


def zeros(query):
    return np.zeros(len(query), int)


def draws(seed, rows):
    return np.random.default_rng(seed).integers(5, size=rows)


class Learner(marlwire.Agent):
    def configure(self, setup):
        self.lessons = 0

    def learn(self, experience, progress):
        self.lessons += 1
        return {}

    def act(self, query):
        return marlwire.Answer(zeros(query), values=zeros(query) + self.lessons)

    def save(self):
        return bytes([self.lessons])

    def restore(self, data):
        self.lessons = data[0]


class Unteachable(Learner):
    def learn(self, experience, progress):
        raise ValueError("not today")


class Unfrozen(Learner):
    def snapshot(self):
        return self


class Amnesiac(Learner):
    def restore(self, data):
        self.lessons = 0


class Overwrites(AgentServicer):
    def _room_for(self, number):
        return self.versions


class AnyVersion(AgentServicer):
    def _version(self, number):
        return self.agent


class Credulous(AgentServicer):
    def Act(self, request):
        try:
            return super().Act(request)
        except BadInput:
            return pb.ActResponse()


def tires():
    """Slow at 256 rows, which only the timing asks for."""
    return Acts(lambda query: time.sleep(len(query) == 256) or zeros(query))


BREAKERS = [
    ("describe", lambda: AgentServicer(Acts(), "agent_1"), "it is for the seat 'agent_1', not 'agent_0'"),
    ("spaces", lambda: Acts(lambda query: zeros(query) + 5), "expected values in Discrete(5), not 5"),
    ("spaces", lambda: Acts(lambda query: zeros(query) - query.greedy), "not -1"),
    ("memory", lambda: Acts(memory_size=2), "memory: expected shape [64, 2]"),
    (
        "details",
        lambda: Acts(lambda q: marlwire.Answer(zeros(q), np.ones((64, 5)) if q.details else None)),
        "sum",
    ),
    ("batch sizes", lambda: Acts(lambda query: zeros(query).squeeze()), "expected shape [1], not []"),
    ("batch sizes", lambda: Acts(lambda query: zeros(query)[:1000]), "expected shape [2048]"),
    ("masks", Acts, "expected one that the mask allows, not 0"),
    ("seeds", lambda: Acts(lambda query: draws(None, len(query))), "two answers to one request"),
    ("independent rows", lambda: Acts(lambda query: zeros(query) + draws(query.seed, 1)), "one random draw"),
    ("independent rows", lambda: Acts(lambda query: draws(0, len(query))), "whatever the seed"),
    ("unknown version", lambda: AnyVersion(Acts()), "it accepted a version that it never had"),
    ("latency", tires, "did not answer Act within 0.8 s"),
    ("learning", Unteachable, "not today"),
    ("versions never change", Unfrozen, "differently at an old version"),
    ("versions never change", lambda: Overwrites(Learner()), "it accepted a second Publish"),
    ("repeated requests", lambda: blind(AgentServicer(Learner()), request_id=0), "repeated Learn twice"),
    ("stale stamps", lambda: blind(AgentServicer(Learner()), run_id=1), "a call from another run"),
    ("stale stamps", lambda: blind(AgentServicer(Learner()), incarnation=0), "an earlier incarnation"),
    ("save and restore", Amnesiac, "differently at a restored version"),
    ("malformed input", lambda: Credulous(Acts()), "it accepted a request with no observations"),
]


@pytest.mark.parametrize(("rule", "make", "finding"), BREAKERS)
def test_an_agent_that_breaks_one_rule_fails_just_that_one(rule, make, finding):
    settings = {"wire.deadline_s": 0.8} if make is tires else {}
    with hosted(make()) as address:
        found = outcomes(address, MASKED if rule == "masks" else SPREAD, settings=settings)
    assert having("FAIL", found) == {rule}
    assert finding in found[rule].finding and found[rule].fix


def test_every_rule_has_an_agent_that_breaks_it():
    assert {rule for rule, _, _ in BREAKERS} == {rule.name for rule in learner.RULES}


@pytest.mark.parametrize(
    ("role", "env", "inapplicable"),
    [
        ("agent", MASKED, {"memory"}),
        ("agent", game("unlike"), {"memory", "masks"}),
        ("partner-model", SPREAD, {"memory", "masks"}),
    ],
)
def test_our_own_agents_pass(role, env, inapplicable):
    with hosted(roles.servicer(role)) as address:
        found = outcomes(address, env, role, seat="agent_1")
    assert set(found) - having("pass", found) == having("n/a", found) == inapplicable


def test_an_agent_may_disown_seeds_and_a_partner_model_must_fit():
    with hosted(Acts(lambda query: draws(None, len(query)), honours_seeds=False)) as address:
        found, as_model = outcomes(address, SPREAD), outcomes(address, SPREAD, "partner-model")
    assert not having("FAIL", found) and found["seeds"].verdict == "n/a"
    assert as_model.pop("describe").finding == "it cannot Fit" and having("skip", as_model) == set(as_model)


def test_a_plain_grpc_server_with_only_describe_and_act_passes():
    def describe(data, context):
        return pb.DescribeResponse(description={"name": "plain", "honours_seeds": True}).SerializeToString()

    def act(data, context):
        request = pb.ActRequest.FromString(data)
        if any(request.versions):
            context.abort(grpc.StatusCode.NOT_FOUND, "there is only version 0")
        return pb.ActResponse(actions=tensors.encode(zeros(codec.view(request.view)))).SerializeToString()

    calls = {call.__name__.title(): grpc.unary_unary_rpc_method_handler(call) for call in (describe, act)}
    server = grpc.server(
        ThreadPoolExecutor(1), [grpc.method_handlers_generic_handler("marlwire.v1.AgentService", calls)]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        found = outcomes(f"127.0.0.1:{port}", "spread3")
    finally:
        server.stop(None)
    assert not having("FAIL", found)
    assert "refused (with UNKNOWN, where INVALID_ARGUMENT is clearer)" in found["malformed input"].finding


def test_the_command_prints_a_line_per_rule_and_a_fix_for_a_failure():
    class Rude(AgentServicer):
        def Act(self, request):
            if request.view.leaves and request.view.leaves[0].shape[0] == 7:
                raise BadInput("no\x1b[2J\nsevens")
            return super().Act(request)

    with hosted(Rude(Acts())) as address:
        result = command("check", address, "--env", SPREAD, "--set", "env_args.max_cycles=3")
    assert (result.returncode, result.stderr) == (
        1,
        f"marlwire: the agent at {address} fails on batch sizes\n",
    )
    assert len(result.stdout.splitlines()) == len(learner.RULES) + 1
    assert re.search(
        r"^FAIL  batch sizes +it failed in Act .*: no \[2J sevens\n +fix: take", result.stdout, re.M
    )
    assert re.search(r"^skip  latency +not tried until 'batch sizes' passes", result.stdout, re.M)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"role": "agnet"}, "the nearest is 'agent'"),
        ({"seat": "agent1"}, "the nearest is 'agent_1'"),
        ({"seat": "agent_1", "role": "environment"}, "--seat is for"),
        ({"settings": {"env_args.max_cycle": 1}}, "the nearest is 'env_args.max_cycles'"),
        ({"settings": {"wire.deadline_s": 0.2}}, "the agent at 127.0.0.1:.* did not answer"),
    ],
)
def test_bad_input_is_one_error_and_no_table(arguments, cause):
    with pytest.raises(marlwire.MarlwireError, match=cause):
        outcomes(f"127.0.0.1:{free_port()}", SPREAD, **arguments)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (lambda query: zeros(query) + 2, None),
        (zeros, "gave a wrong answer to Act: actions: expected one that the mask allows, not 0"),
        (
            lambda query: zeros(query) * np.nan,
            "gave a wrong answer to Act: actions: expected int64 values, not nan",
        ),
        (
            lambda query: marlwire.Answer(zeros(query) + 2, values=draws(None, len(query))),
            "breaks the rule on seeds: it gave two answers to one request; draw all",
        ),
    ],
)
@synchronous
async def test_vet_only_asks_and_names_the_agent_in_one_line(policy, cause):
    played = samples.play(zoo.open_game(MASKED, {}))
    with hosted(Acts(policy)) as address:
        async with connected(AgentClient, address, played.game.seats[0]) as client:
            vetting = agent.vet(client, pb.Description(honours_seeds=True), played.views[0])
            if cause:
                with pytest.raises(CallFailed, match=f"^service at {address} {cause}[^\n]*$"):
                    await vetting
            else:
                await vetting
    assert {(a.method, a.purpose) for a in client.caller.meter.encode(False)} == {("Act", "telemetry")}
