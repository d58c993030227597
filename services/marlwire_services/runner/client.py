"""A client for a runner."""

from marlwire import codec
from marlwire.calls import Client
from marlwire.data import Array, Experience
from marlwire.v1 import runner_pb2 as pb


class RunnerClient(Client):
    services = (pb.DESCRIPTOR.services_by_name["RunnerService"],)

    async def deliver(self, experience: Experience, states: Array | None) -> None:
        request = pb.DeliverRequest()
        codec.put_experience(request.experience, experience)
        codec.put(request, states=states)
        await self.call("Deliver", request, "experience")
