"""One agent's PettingZoo observations and masks, checked and gathered into a View."""

from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Dict, MultiBinary

from marlwire import spaces
from marlwire.data import Array, View
from marlwire.spec import Seat

MASK = "action_mask"


class Fault(Exception):
    """What a game returned in one row of a frame breaks its own declarations."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


def observes_mask(space: Space[Any]) -> bool:
    return isinstance(space, Dict) and MASK in space.spaces


class ViewWriter:
    def __init__(self, seat: Seat) -> None:
        self.seat = seat
        self.leaves = spaces.leaves(seat.observation_space)
        self.nested = not isinstance(seat.observation_space, spaces.LEAF_TYPES)
        self.observes_mask = observes_mask(seat.observation_space)
        self.choices = spaces.choices(seat.action_space)
        self.part_starts = np.cumsum([0, *self.choices[:-1]])
        self.limits = [np.array(spaces.choices(leaf)) for leaf in self.leaves]

    def write(self, view: View, row: int, observation: Any, info: Any) -> None:
        """Copy one observation into `view`, cast to the space's dtypes."""
        try:
            parts = spaces.flatten(self.seat.observation_space, observation) if self.nested else [observation]
            for array, part in zip(view.leaves, parts, strict=True):
                value = np.asarray(part)
                if value.shape != array.shape[1:]:
                    raise self._fault(row, f"observation has shape {value.shape}, not {array.shape[1:]}")
                # A cast to integers would hide these from `finish`.
                if value.dtype.kind == "f" and array.dtype.kind != "f" and not np.isfinite(value).all():
                    raise self._fault(row, "observation holds NaN or infinity")
                array[row] = value
        except (LookupError, TypeError, ValueError) as error:
            raise self._fault(row, f"observation does not fit its space ({error!r})") from error
        mask = observation[MASK] if self.observes_mask else info.get(MASK) if info else None
        if mask is None or not self.choices:
            return
        if view.mask is None:
            raise self._fault(row, f"info has an {MASK}, so the infos from reset must have one too")
        view.mask[row] = self._flat_mask(row, mask)

    def finish(self, view: View, active: Array) -> None:
        """The checks that are cheaper for all rows at once."""
        for leaf, limits, array in zip(self.leaves, self.limits, view.leaves, strict=True):
            if not isinstance(leaf, Box):
                indices = spaces.to_indices(leaf, array)
                self._require((indices >= 0) & (indices < limits), "observation is outside its space")
            elif array.dtype.kind == "f":
                self._require(np.isfinite(array), "observation holds NaN or infinity")
        if view.mask is not None:
            playable = np.logical_or.reduceat(view.mask, self.part_starts, axis=1).all(1)
            self._require(playable | ~active, f"{MASK} allows no action")
            # Games often zero the last mask, but learners still evaluate a policy on it.
            view.mask[~playable] = True

    def _flat_mask(self, row: int, mask: Any) -> Array:
        flat = np.hstack(mask) if isinstance(mask, tuple | list) else np.ravel(mask)
        if isinstance(self.seat.action_space, MultiBinary) and len(flat) == len(self.choices):
            # Gymnasium's form: 0 and 1 fix a bit, and 2 leaves it free.
            return np.column_stack([flat != 1, flat != 0]).ravel()
        if len(flat) != sum(self.choices):
            raise self._fault(row, f"{MASK} has {len(flat)} entries, not {sum(self.choices)}")
        return flat

    def _require(self, good: Array, otherwise: str) -> None:
        if not good.all():
            raise self._fault(int(np.argwhere(~good)[0, 0]), otherwise)

    def _fault(self, row: int, message: str) -> Fault:
        return Fault(row, " ".join(f"{self.seat.name}'s {message}".split()))
