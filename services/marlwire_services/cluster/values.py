"""The chart's values for an experiment."""

import contextlib
import re
import sys
from collections.abc import Mapping
from typing import Any

import yaml

from marlwire import plugins
from marlwire.agent import Agent
from marlwire.errors import BadInput
from marlwire.spec import GameSpec
from marlwire_envs import catalogue
from marlwire_services import topology
from marlwire_services.cluster.files import Luggage
from marlwire_services.experiment.settings import Experiment
from marlwire_services.orchestrator import fitness, rules
from marlwire_services.orchestrator.roster import Roster
from marlwire_services.topology import HUB, Service


def build(
    experiment: Experiment, roster: Roster, images: Mapping[str, str], luggage: Luggage
) -> dict[str, Any]:
    """`images` has the seats that are someone else's image. Whatever can be refused here, is."""
    roster.check()
    if both := sorted(roster.outside.keys() & images.keys()):
        raise BadInput(f"{both[0]} has both an address and an image; give one")
    seats = {seat: {"address": address} for seat, address in roster.outside.items()}
    seats |= {seat: {"image": image} for seat, image in images.items()}
    # What a user's code prints must not end up among the values.
    with contextlib.redirect_stdout(sys.stderr):
        game = _open(experiment)
    fitness.check_seats([*seats, *(experiment.scripts.keys() - {"all"})], game)
    fitness.check_game(experiment, game)
    experiment = luggage.moved(experiment)
    # An outside agent cannot be asked yet whether it learns, so its seat gets a site in case it does.
    learners = topology.learners(experiment, game.names, game.symmetric, dict.fromkeys(seats, True))
    sites = {
        seat: topology.site(experiment, seat, game.names, seat not in seats, seat in learners)
        for seat in game.names
    }
    hub = topology.hub(experiment)
    fitness.check_services(roster.services, [*hub, *(s for site in sites.values() for s in site)])

    def ours(services: list[Service]) -> list[dict[str, str]]:
        return [
            {"name": s.name, "role": s.role} | ({"ownCode": s.own_code} if s.own_code else {})
            for s in services
            if s.name not in roster.services
        ]

    return {
        "experiment": yaml.safe_dump(experiment.model_dump(mode="json"), sort_keys=False),
        "pack": experiment.pack,
        HUB: ours(hub),
        "sites": [{"seat": seat, "services": ours(services)} for seat, services in sites.items()],
        "seats": seats,
        "outsideServices": roster.services,
        "files": luggage.entries(),
        "claims": list(luggage.claims),
    }


def _open(experiment: Experiment) -> GameSpec:
    """Also loads the user's other code, so that a fault in it shows here rather than in a pod."""
    rules.build(experiment.query_rule)
    if experiment.partner_model.kind != "network":
        plugins.subclass(experiment.partner_model.kind, Agent)
    return catalogue.open_any(experiment.env, experiment.env_args).spec


class _Dumper(yaml.SafeDumper):
    """Quotes more than PyYAML would, since Helm reads a bare `y` or `1e3` as something else."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = "|" if "\n" in data else None if re.fullmatch(r"[A-Za-z][\w.-]+", data, re.ASCII) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def text(values: dict[str, Any]) -> str:
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=sys.maxsize)
