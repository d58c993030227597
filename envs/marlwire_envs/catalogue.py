"""Games by name. Each is imported only when it is opened."""

import re
from typing import TYPE_CHECKING, Any

from marlwire.errors import BadInput, unknown, validated

if TYPE_CHECKING:
    from marlwire_envs.game import Game

BUILT_IN = {
    "spread3": "Three agents cover three landmarks; spreadN has N of each",
    "spread5": "Five agents cover five landmarks",
    "voltage33": "Six PV inverters keep a 33-bus feeder's voltages within limits",
    "harvest": "Two players gather apples, which regrow only near other apples",
    "harvest-timer": "The same, but an apple regrows after 16 steps",
    "harvest-rgb": "Melting Pot's commons_harvest__open for two, from pixels",
    "scissors": "Melting Pot's Running With Scissors, from pixels",
    "rps": "Rock, paper, scissors",
    "matrix": "Any game of one move, from the table in env_args.payoffs",
}
FAMILIES = {
    "spread": r"spread[0-9]+",
    "voltage": r"voltage33",
    "harvest": r"harvest(-timer)?",
    "matrix": r"rps|matrix",
    "meltingpot": r"harvest-rgb|scissors|meltingpot:.*",
    "own": r".*[.:].*",
}
"""The names in each; the first that matches counts. `own` is a module or a file."""
FILE_OPTIONS = {"voltage": ("net", "profiles", "mapdn_dir")}
"""The options that name files, by family."""


def family(name: str) -> str:
    for kind, pattern in FAMILIES.items():
        if re.fullmatch(pattern, name.lower()):
            return kind
    raise unknown("game", name, BUILT_IN)


def open_any(name: str, options: dict[str, Any]) -> "Game":
    """It may run a user's code, so the name must not have come over the wire."""
    if family(name) != "own":
        return open_built_in(name, options)
    from marlwire_envs import zoo

    return zoo.open_game(name, options)


def open_built_in(name: str, options: dict[str, Any]) -> "Game":
    match family(name):
        case "spread":
            from marlwire_envs import spread

            if "agents" in options:
                raise BadInput("env_args.agents: the number of agents is in the game's name, as in spread5")
            options = options | {"agents": int(name[len("spread") :])}
            return spread.Spread(validated(spread.Options, options, "env_args."))
        case "voltage":
            from marlwire_envs import voltage

            return voltage.Voltage(validated(voltage.Options, options, "env_args."))
        case "harvest":
            from marlwire_envs import harvest

            rules = harvest.Options if name.lower() == "harvest" else harvest.TimerOptions
            return harvest.Harvest(validated(rules, options, "env_args."))
        case "matrix":
            from marlwire_envs import matrix

            if name.lower() == "matrix":
                return matrix.Matrix(validated(matrix.Options, options, "env_args.").payoffs)
            if options:
                raise BadInput(f"env_args.{min(options)}: rps has no options; matrix takes your own payoffs")
            return matrix.Matrix(matrix.ROCK_PAPER_SCISSORS)
        case "meltingpot":
            from marlwire_envs.meltingpot.game import MeltingPot

            return MeltingPot(name.lower(), options)
    raise BadInput("a game of your own is named to its service at the start, with --load, not over the wire")
