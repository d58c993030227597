"""Any `Agent` behind the wire contract: checked input, immutable versions, export and import."""

from collections.abc import Callable

import numpy as np

from marlwire import checks, codec, plugins, spec_codec, tensors, transport
from marlwire.agent import Agent, Query, Setup, overrides
from marlwire.data import Answer, Lesson, View
from marlwire.errors import BadInput, MarlwireError, NotFound, Refused
from marlwire.server import Servicer
from marlwire.v1 import agent_pb2 as pb

_ABILITIES = {"learn": pb.ABILITY_LEARN, "fit": pb.ABILITY_FIT, "save": pb.ABILITY_SAVE}


class AgentServicer(Servicer):
    """Serves `source`: an agent, or a function that makes one for each `Configure`."""

    services = (pb.DESCRIPTOR.services_by_name["AgentService"],)

    def __init__(self, source: Agent | Callable[[Setup], Agent], seat: str = "") -> None:
        super().__init__()
        self.source, self.only_seat = source, seat
        self.agent = source if isinstance(source, Agent) else None
        self.setup: Setup | None = None
        self.versions: dict[int, Agent] = (
            {} if self.agent is None or _changes(self.agent) else {0: self.agent}
        )

    def Describe(self, request: pb.DescribeRequest) -> pb.DescribeResponse:
        description = pb.Description(abilities=[pb.ABILITY_CONFIGURE], seat=self.only_seat)
        if (agent := self.agent) is not None:
            description.name, description.version = agent.name, str(agent.version)
            description.honours_seeds, description.memory_size = agent.honours_seeds, agent.memory_size
            description.abilities.extend(
                can for method, can in _ABILITIES.items() if overrides(agent, method)
            )
        return pb.DescribeResponse(description=description)

    def Configure(self, request: pb.ConfigureRequest) -> pb.ConfigureResponse:
        if request.index >= len(request.seats):
            raise BadInput(f"there is no seat {request.index} among {len(request.seats)}")
        seats = tuple(map(spec_codec.decode_seat, request.seats))
        setup = Setup(seats, request.index, request.seed, codec.json_object(request.settings_json))
        start = self._version(request.start_from).save() if request.HasField("start_from") else None
        kept = self._room_for(request.version) if request.version else {}
        try:
            agent = self.source if isinstance(self.source, Agent) else self.source(setup)
            agent.configure(setup)
        except MarlwireError:
            raise
        except Exception as error:
            raise BadInput(plugins.describe(error)) from error
        if start is not None:
            agent.restore(start)
        self.agent, self.setup = agent, setup
        self.versions = kept | {request.version: agent.snapshot() if _changes(agent) else agent}
        return pb.ConfigureResponse(description=self.Describe(pb.DescribeRequest()).description)

    def Act(self, request: pb.ActRequest) -> pb.ActResponse:
        versions = request.versions[:]
        policies = {number: self._version(number) for number in set(versions) or {0}}
        view, seat = self._view(request), self.setup.seat if self.setup else None
        query = Query(view, request.seed, request.greedy, request.details, seat=seat)
        if self.agent and self.agent.memory_size:
            query.memory = checks.memory(codec.optional(request, "memory"), len(view), self.agent.memory_size)
        if len(versions) > 1:
            checks.one_each("versions, or one for all rows", versions, len(view))
        if len(policies) == 1:
            answer = ask(policies.popitem()[1], query)
        else:
            groups = {number: np.flatnonzero(np.equal(versions, number)) for number in policies}
            answers = [ask(policies[number], query.part(rows, number)) for number, rows in groups.items()]
            answer = Answer.join(answers, np.concatenate(list(groups.values())).argsort())
        response = pb.ActResponse()
        codec.put_answer(response, answer)
        return response

    def Learn(self, request: pb.LearnRequest) -> pb.LearnResponse:
        agent, setup = self._seated()
        if not 0 <= request.progress <= 1:
            raise BadInput(f"progress is between 0 and 1, not {request.progress}")
        experience = checks.experience(setup.seats, setup.index, codec.experience(request.experience))
        return pb.LearnResponse(figures=agent.learn(experience, request.progress))

    def Fit(self, request: pb.FitRequest) -> pb.FitResponse:
        (agent, setup), view = self._seated(), self._view(request)
        given = Answer(tensors.decode(request.actions), codec.optional(request, "probabilities"))
        answer = checks.answer(setup.seat, view, given)
        agent.fit(Lesson(view, answer.actions, answer.probabilities))
        return pb.FitResponse()

    def Publish(self, request: pb.PublishRequest) -> pb.PublishResponse:
        versions = self.versions
        if request.HasField("version"):
            versions = self._room_for(request.version) | {request.version: self._seated()[0].snapshot()}
        self.versions = {
            number: policy for number, policy in versions.items() if number not in request.release
        }
        return pb.PublishResponse()

    def Save(self, request: pb.SaveRequest) -> list[pb.SaveResponse]:
        if request.HasField("version"):
            data = self._version(request.version).save()
        else:
            with self.gate.lock:
                agent, versions = self._seated()[0], {n: policy.save() for n, policy in self.versions.items()}
                saved = pb.SavedAgent(implementation=agent.name, learner=agent.save(), versions=versions)
            data = saved.SerializeToString(deterministic=True)
        return [pb.SaveResponse(chunk=chunk) for chunk in transport.chunks(data)]

    def Restore(self, requests: list[pb.RestoreRequest]) -> pb.RestoreResponse:
        agent, first, data = self._seated()[0], requests[0], b"".join(piece.chunk for piece in requests)
        if first.HasField("version"):
            self.versions = self._room_for(first.version) | {first.version: _imported(agent, data)}
            return pb.RestoreResponse()
        saved = pb.SavedAgent.FromString(data)
        if saved.implementation != agent.name:
            raise BadInput(f"this was saved by {saved.implementation!r}, and the agent is {agent.name!r}")
        versions, before = {n: _imported(agent, one) for n, one in saved.versions.items()}, agent.save()
        try:
            agent.restore(saved.learner)
        except Exception:
            agent.restore(before)
            raise
        self.versions = versions
        return pb.RestoreResponse()

    def _seated(self) -> tuple[Agent, Setup]:
        if self.agent is None or self.setup is None:
            raise Refused("the agent is not configured")
        return self.agent, self.setup

    def _version(self, number: int) -> Agent:
        if (policy := self.versions.get(number)) is None:
            raise NotFound(
                f"there is no policy version {number}: it was released, or the service has restarted"
            )
        return policy

    def _room_for(self, number: int) -> dict[int, Agent]:
        if number in self.versions:
            raise Refused(f"version {number} exists, and versions never change")
        return self.versions

    def _view(self, request: pb.ActRequest | pb.FitRequest) -> View:
        view = codec.view(request.view)
        lead = checks.leading(view.leaves[0])
        return view if self.setup is None else checks.view(self.setup.seat, view, lead)


def _changes(agent: Agent) -> bool:
    return overrides(agent, "learn") or overrides(agent, "fit")


def ask(policy: Agent, query: Query) -> Answer:
    answer = policy.act(query)
    return answer if isinstance(answer, Answer) else Answer(np.asarray(answer))


def _imported(agent: Agent, data: bytes) -> Agent:
    policy = agent.snapshot()
    policy.restore(data)
    return policy
