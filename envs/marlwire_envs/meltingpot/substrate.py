"""From a substrate's name to running copies of it in dmlab2d."""

import importlib.util
import sys
from pathlib import Path
from typing import Any

from marlwire.errors import BadInput, unknown
from marlwire_envs.global_random import global_generators, seed_globals
from marlwire_envs.meltingpot import install

ENTRY = Path(__file__).with_name("entry.lua")
WITHHELD = {
    "INTERACTION_INVENTORIES",
    "MISMATCHED_COIN_COLLECTED_BY_PARTNER",
    "NUM_OTHERS_WHO_CLEANED_THIS_STEP",
}
"""Observations that Melting Pot keeps for debugging and for its bots."""


def _import(module: str) -> Any:
    """A module of Melting Pot. The package's own `__init__` is not run, since it loads TensorFlow."""
    if "meltingpot" not in sys.modules:
        package = importlib.util.find_spec("meltingpot")
        assert package is not None
        sys.modules["meltingpot"] = importlib.util.module_from_spec(package)
    return importlib.import_module(f"meltingpot.{module}")


class Substrate:
    """With `alike`, every player sees the others in one colour."""

    def __init__(self, name: str, players: int | None, sprite_size: int, alike: bool = False) -> None:
        install.require()
        configs, builder = _import("configs.substrates"), _import("utils.substrates.builder")
        if name not in configs.SUBSTRATES:
            raise unknown("Melting Pot substrate", name, configs.SUBSTRATES)
        with global_generators():
            seed_globals(0)  # `coins` draws its map here
            config = configs.get_config(name)
            roles = _roles(name, list(config.default_player_roles), players)
            settings = type(config)(config.lab2d_settings_builder(config=config, roles=roles))
        settings.spriteSize = sprite_size
        builder.apply_prefab_overrides(settings)
        builder.maybe_build_and_add_avatar_objects(settings)
        builder.locate_and_overwrite_level_directory(settings)
        if alike:
            _hide_identities(settings.simulation.gameObjects)
        self.players = len(roles)
        self.observations = [name for name in config.individual_observation_names if name not in WITHHELD]
        self.step_limit: int = settings.maxEpisodeLengthFrames
        self.action_set: list[dict[str, int]] = list(config.action_set)
        self.settings: dict[str, str] = builder.parse_python_settings_for_dmlab2d(settings) | {
            "levelName": str(ENTRY),
            "substrateLevel": f"{settings.levelDirectory}/{settings.levelName}",
        }

    def start(self, map_seed: int, seed: int) -> Any:
        """A new Lua state for each episode, as in Melting Pot: some maps are drawn as the level loads."""
        import dmlab2d
        from dmlab2d import runfiles_helper

        lab = dmlab2d.Lab2d(runfiles_helper.find(), self.settings | {"env_seed": str(map_seed)})
        lab.start(episode=0, seed=seed)
        return lab


def _roles(name: str, usual: list[str], players: int | None) -> list[str]:
    if players is None or players == len(usual):
        return usual
    if len(set(usual)) > 1:
        raise BadInput(f"env_args.players: {name} has unlike roles, so it takes its own {len(usual)} players")
    return usual[:1] * players


def _hide_identities(avatars: list[Any]) -> None:
    """Shows the others as the second player, whose purple is unlike one's own blue."""
    others = {f"Avatar{index + 1}": "Avatar2" for index in range(len(avatars))}
    for avatar in avatars:
        [options] = [part["kwargs"] for part in avatar["components"] if part["component"] == "Avatar"]
        options["spriteMap"] = others | options["spriteMap"]
