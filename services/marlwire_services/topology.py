"""Which services an experiment needs, and at which site."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from marlwire_envs import catalogue
from marlwire_services.experiment.settings import Experiment

HUB = "hub"
ROLES = ("agent", "partner-model", "world-model", "environment", "runner")


@dataclass(frozen=True)
class Service:
    name: str
    role: str
    site: str
    own_code: str | None = None
    """A user's game or class, which is named to the process when it starts."""


def hub(experiment: Experiment) -> list[Service]:
    return [_environment(experiment, HUB), _runner(HUB)]


def site(experiment: Experiment, seat: str, seats: list[str], own_agent: bool, learns: bool) -> list[Service]:
    """A seat that only acts needs no more than its agent."""
    place = site_of(seat)
    services = [Service(seat, "agent", place)] if own_agent else []
    if own_agent and experiment.initial(seat):
        services.append(Service(f"{place}.initial", "agent", place))
    if learns:
        services.append(_runner(place))
    if learns and experiment.rollout.episodes:
        services.append(_environment(experiment, place))
    if learns and experiment.world_model.updates:
        services.append(Service(f"{place}.world-model", "world-model", place))
    if learns and experiment.models_partners:
        kind = experiment.partner_model.kind
        services += [
            Service(model_name(place, partner), "partner-model", place, None if kind == "network" else kind)
            for partner in seats
            if partner != seat
        ]
    return services


def shares_population(experiment: Experiment, symmetric: bool, outside: Collection[str]) -> bool:
    """Whether PSRO keeps one population, which the first seat trains and the others serve copies of."""
    return (
        experiment.is_psro and experiment.psro.symmetric and symmetric and not (outside or experiment.scripts)
    )


def learners(
    experiment: Experiment, seats: list[str], symmetric: bool, outside: Mapping[str, bool]
) -> list[str]:
    """The seats that learn. `outside` says, for each seat of an outside agent, whether that can learn."""
    scripts = experiment.scripts
    if experiment.budget.rounds == 0:
        return []
    if shares_population(experiment, symmetric, outside):
        return seats[:1]
    return [seat for seat in seats if outside.get(seat, seat not in scripts and "all" not in scripts)]


def site_of(seat: str) -> str:
    """The seat's name, unless that could be taken for the hub's."""
    return f"{seat}_" if seat.rstrip("_") == HUB else seat


def model_name(place: str, partner: str) -> str:
    return f"{place}.model.{partner}"


def own_game(experiment: Experiment) -> str | None:
    return experiment.env if catalogue.family(experiment.env) == "own" else None


def _environment(experiment: Experiment, place: str) -> Service:
    return Service(f"{place}.environment", "environment", place, own_game(experiment))


def _runner(place: str) -> Service:
    return Service(f"{place}.runner", "runner", place)
