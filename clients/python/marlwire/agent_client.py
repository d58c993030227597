"""A typed client for an agent or a partner model."""

import json
from collections.abc import Sequence

import numpy as np

from marlwire import checks, codec, spec_codec, transport
from marlwire.agent import Query, Setup
from marlwire.calls import Caller, Client
from marlwire.data import Answer, Experience, Lesson
from marlwire.errors import BadInput
from marlwire.spec import Seat
from marlwire.v1 import agent_pb2 as pb
from marlwire.v1.meter_pb2 import Endpoint


class AgentClient(Client):
    """Answers are checked against `seat`. A query of more than `batch` rows is sent as several calls."""

    services = (pb.DESCRIPTOR.services_by_name["AgentService"],)

    def __init__(self, caller: Caller, callee: Endpoint, seat: Seat, batch: int = checks.MAX_ROWS) -> None:
        super().__init__(caller, callee)
        self.seat, self.batch = seat, batch

    async def describe(self) -> pb.Description:
        response: pb.DescribeResponse = await self.call("Describe", pb.DescribeRequest(), "control")
        return response.description

    async def configure(
        self, setup: Setup, version: int = 0, start_from: int | None = None
    ) -> pb.Description:
        request = pb.ConfigureRequest(
            seats=map(spec_codec.encode_seat, setup.seats),
            index=setup.index,
            seed=setup.seed,
            settings_json=json.dumps(setup.settings),
            version=version,
            start_from=start_from,
        )
        response: pb.ConfigureResponse = await self.call("Configure", request, "control")
        return response.description

    async def act(self, query: Query, versions: int | Sequence[int], purpose: str) -> Answer:
        """`versions` is one for all rows, or one per row."""
        if len(query) > self.batch:
            answers = []
            for start in range(0, len(query), self.batch):
                rows = slice(start, start + self.batch)
                version = versions if isinstance(versions, int) else versions[rows]
                answers.append(await self.act(query.part(rows, start), version, purpose))
            return Answer.join(answers, np.arange(len(query)))
        request = pb.ActRequest(
            versions=[versions] if isinstance(versions, int) else versions,
            seed=query.seed,
            greedy=query.greedy,
            details=query.details,
        )
        codec.put_view(request.view, query.view)
        codec.put(request, memory=query.memory)
        response = await self.call("Act", request, purpose)
        try:
            memory_size = 0 if query.memory is None else query.memory.shape[1]
            return checks.answer(self.seat, query.view, codec.answer(response), memory_size)
        except BadInput as error:
            raise self.wrong("Act", error) from None

    async def learn(self, experience: Experience, progress: float) -> dict[str, float]:
        request = pb.LearnRequest(progress=progress)
        codec.put_experience(request.experience, experience)
        return dict((await self.call("Learn", request, "experience")).figures)

    async def fit(self, lesson: Lesson) -> None:
        request = pb.FitRequest()
        codec.put_view(request.view, lesson.view)
        codec.put(request, actions=lesson.actions, probabilities=lesson.probabilities)
        await self.call("Fit", request, "experience")

    async def publish(self, version: int | None, release: Sequence[int] = ()) -> None:
        await self.call("Publish", pb.PublishRequest(version=version, release=release), "control")

    async def save(self, version: int | None = None, purpose: str = "checkpoint") -> bytes:
        pieces = await self.call("Save", pb.SaveRequest(version=version), purpose)
        return b"".join(piece.chunk for piece in pieces)

    async def restore(self, data: bytes, version: int | None = None, purpose: str = "checkpoint") -> None:
        pieces = [pb.RestoreRequest(version=version, chunk=chunk) for chunk in transport.chunks(data)]
        await self.call("Restore", pieces, purpose)
