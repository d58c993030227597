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
}
FILE_OPTIONS = {"voltage": ("net", "profiles", "mapdn_dir")}
"""The options that name files, by family."""


def family(name: str) -> str:
    """`spread`, `voltage`, or `own` for a module or a file."""
    if re.fullmatch(r"spread[0-9]+", name.lower()):
        return "spread"
    if name.lower() == "voltage33":
        return "voltage"
    if "." in name or ":" in name:
        return "own"
    raise unknown("game", name, BUILT_IN)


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
    raise BadInput("a game of your own is named to its service at the start, with --load, not over the wire")
