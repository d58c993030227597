"""Where in the profiles episodes may start."""

import numpy as np

from marlwire.data import Array
from marlwire.errors import BadInput
from marlwire_envs.voltage.profiles import STEP_S, Profiles

EPISODE_STEPS = 239
DAY_STEPS = 24 * 3600 // STEP_S
HELD_OUT_EVERY = 8  # not 7, so that every weekday has its turn


class Windows:
    """`training` and `held_out` are first steps; `summer` marks the steps of summer daytimes."""

    def __init__(self, profiles: Profiles, summer_only: bool) -> None:
        day, self.summer = profiles.calendar()
        days, first, length = np.unique(day, return_index=True, return_counts=True)
        whole = np.flatnonzero(length >= DAY_STEPS)
        if len(whole) < 2:
            raise BadInput(
                f"{profiles.name}: it covers {len(whole)} of the 2 whole days needed, "
                "one to train on and one to hold out"
            )
        chosen = whole[min(HELD_OUT_EVERY // 2, len(whole) - 1) :: HELD_OUT_EVERY]
        held = np.repeat(np.isin(np.arange(len(days)), chosen), length)
        if summer_only:
            self.training = _starts(~held & self.summer)
            fitting = _starts(held & self.summer)
            self.held_out = fitting[np.unique(day[fitting], return_index=True)[1]]
        else:
            self.training = _starts(~held)
            # The halves of each day: windows at every offset would count noon far more often than midnight.
            self.held_out = (first[chosen, None] + [0, DAY_STEPS // 2]).ravel()
        for part, starts in (("training", self.training), ("held-out", self.held_out)):
            if len(starts) == 0:
                raise BadInput(f"{profiles.name}: no {part} day is in April-September; set windows to any")


def offset(time: Array) -> Array:
    """The data row that waits after `time` actions. As in MAPDN, the first row is used twice."""
    rows: Array = np.maximum(time - 1, 0)
    return rows


def _starts(allowed: Array) -> Array:
    count = np.concatenate([[0], np.cumsum(allowed)])
    return np.flatnonzero(count[EPISODE_STEPS:] - count[:-EPISODE_STEPS] == EPISODE_STEPS)
