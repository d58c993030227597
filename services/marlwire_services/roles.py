"""A service of each role."""

from pathlib import Path

from marlwire import plugins
from marlwire.agent import Agent
from marlwire.agent_servicer import AgentServicer
from marlwire.errors import BadInput, unknown
from marlwire.server import Servicer
from marlwire_services import run_directory
from marlwire_services.experiment import loading
from marlwire_services.topology import ROLES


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
        case "environment":
            from marlwire_services.environment.servicer import EnvironmentServicer

            return EnvironmentServicer(own_code)
        case "runner":
            from marlwire_services.runner.servicer import RunnerServicer

            return RunnerServicer()
    raise unknown("role", role, ROLES)


def trained(run: Path, seat: str) -> Servicer:
    """An agent that plays what the run trained for that seat."""
    from marlwire_services.agent.built_in import Trained

    seats = [entry["seat"] for entry in run_directory.read_summary(run).get("seats", [])]
    if not (weights := run_directory.policy_file(run, seat)).exists():
        held = ", ".join(name for name in seats if run_directory.policy_file(run, name).exists())
        raise BadInput(f"choose with --seat among the policies of {run}: {held or 'it has none'}")
    return AgentServicer(Trained(weights, loading.load(run / "experiment.yaml").learner), seat)
