"""A client for a runner."""

from marlwire.state_client import STATE, StateClient
from marlwire.v1 import runner_pb2 as pb


class RunnerClient(StateClient):
    services = (pb.DESCRIPTOR.services_by_name["RunnerService"], STATE)
