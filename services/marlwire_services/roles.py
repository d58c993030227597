"""A service of each role."""

from pathlib import Path

from marlwire import plugins
from marlwire.agent import Agent
from marlwire.agent_servicer import AgentServicer
from marlwire.errors import BadInput, unknown
from marlwire.server import Servicer
from marlwire_services.topology import ROLES
from marlwire_services.trained import TrainedRun


def servicer(role: str, own_code: str | None = None, seat: str = "") -> Servicer:
    """Imports only what the role needs: an environment or a runner has no use for torch."""
    match role:
        case "agent" if own_code:
            return AgentServicer(plugins.subclass(own_code, Agent)(), seat)
        case "agent":
            from marlwire_services.agent import built_in

            return AgentServicer(built_in.build, seat)
        case "partner-model":
            from marlwire_services import partner_model

            return AgentServicer(partner_model.builder(own_code))
        case "world-model" if own_code:
            raise BadInput("a world model of your own is a program that you serve; name it with --service")
        case "world-model":
            from marlwire_services.world_model.servicer import WorldModelServicer

            return WorldModelServicer()
        case "environment":
            from marlwire_services.environment.servicer import EnvironmentServicer

            return EnvironmentServicer(own_code)
        case "runner":
            from marlwire_services.runner.servicer import RunnerServicer

            return RunnerServicer()
    raise unknown("role", role, ROLES)


def trained(run: Path, seat: str) -> Servicer:
    """An agent that plays what the run trained for that seat: its policy, or its final mixture."""
    from marlwire_services.agent.mixture import Mixture

    source = TrainedRun(run)
    if seat not in source.seats and not (source.shared and not seat):
        raise BadInput(f"choose with --seat among the seats of {run}: {', '.join(source.seats)}")
    name = seat or source.seats[0]
    members = [
        (source.script(name, member) or source.weights(name, member), weight)
        for member, weight in source.mixture(name).items()
    ]
    return AgentServicer(Mixture(members, source.experiment.learner), seat)
