"""Who answers for a seat: its real agent, or its model for the first n_j steps."""

from dataclasses import dataclass

import numpy as np

from marlwire import spaces
from marlwire.agent import Query
from marlwire.data import Array, Frame
from marlwire.seeds import derive
from marlwire.spec import Seat
from marlwire_services.runner.lineup import Lineup
from marlwire_services.runner.models import Model


@dataclass
class Adaptive:
    """One seat for one play. With no model it is simply the real agent."""

    index: int
    seat: Seat
    lineup: Lineup
    purpose: str
    seed: int
    greedy: bool
    model: Model | None = None

    def __post_init__(self) -> None:
        self.horizons = self.lineup.each("horizon")

    async def act(self, step: int, frame: Frame) -> Array:
        asked, view, seed = frame.active[:, self.index], frame.views[self.index], derive(self.seed, step)
        actions, lineup, model = spaces.blank(self.seat.action_space, len(asked)), self.lineup, self.model
        if model and (modelled := asked & (step < self.horizons)).any():
            rows, asked = _rows(modelled), asked & ~modelled
            lineup.miss(view, modelled)
            versions = lineup.each("model_version", rows)
            query = Query(model.shown(frame.views)[rows], seed)
            one = versions.min() == versions.max()
            answer = await model.ask(query, int(versions[0]) if one else versions.tolist(), self.purpose)
            actions[rows] = answer.actions
        if asked.any():
            await lineup.catch_up(asked, seed, self.purpose)
            rows = _rows(asked)
            answer = await lineup.advance(Query(view[rows], seed, self.greedy), rows, self.purpose)
            actions[rows] = answer.actions
            if model:
                model.overhear(model.shown(frame.views)[rows], answer.actions, lineup.picks[rows])
        return actions


def _rows(mask: Array) -> Array | slice:
    return slice(None) if mask.all() else np.flatnonzero(mask)
