"""Pictures of a PettingZoo game, from a second copy that repeats the episode.

The copies that are played never render, so drawing can neither slow them nor change them.
"""

import copy
from contextlib import suppress
from typing import Any

import numpy as np

from marlwire.data import Array
from marlwire_envs import pictures
from marlwire_envs.global_random import seed_globals
from marlwire_envs.zoo_factory import Factory

MODE = "rgb_array"


def rendering(factory: Factory, sample: Any) -> Factory | None:
    """The factory of copies that render, if the game offers them."""
    if getattr(sample, "render_mode", None) == MODE:
        return factory
    if MODE not in (getattr(sample, "metadata", None) or {}).get("render_modes", ()):
        return None
    changed = copy.copy(factory)
    changed.arguments = factory.arguments | {"render_mode": MODE}
    return changed


class Camera:
    """Follows one episode from its reset. After any failure of the game it has no more pictures."""

    def __init__(self, factory: Factory, seed: int, game_seed: int) -> None:
        self.seed = seed
        self.env: Any = None
        self.picture: Array | None = None
        with suppress(Exception):
            seed_globals(0)
            self.env = factory()
            seed_globals(seed)
            self.env.reset(seed=game_seed)
            self._shoot()

    def follow(self, step: int, moves: dict[Any, Any]) -> None:
        working, self.picture = self.picture is not None, None
        if working:
            with suppress(Exception):
                seed_globals(self.seed, step)
                self.env.step(copy.deepcopy(moves))
                self._shoot()

    def close(self) -> None:
        with suppress(Exception):
            self.env.close()

    def _shoot(self) -> None:
        image = np.asarray(self.env.render())
        if image.dtype == np.uint8 and image.ndim == 3 and image.shape[2] in (3, 4):
            self.picture = pictures.fitted(image[None, ..., :3])[0]
