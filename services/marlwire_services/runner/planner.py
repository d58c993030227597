"""A site's world model: the real steps that it learns from, is measured on, and plans from."""

from typing import Any

import numpy as np

from marlwire.data import Array, History
from marlwire.v1 import runner_pb2 as pb
from marlwire.world_model_client import WorldModelClient
from marlwire_services.experiment.settings import MEASURED_BATCHES, PlannerSettings
from marlwire_services.runner.episodes import Episodes

HELD_OUT_EVERY = 10


class Planner:
    def __init__(self, client: WorldModelClient, settings: PlannerSettings) -> None:
        self.client, self.discount = client, settings.discount
        self.planning, self.settings = settings.planning, settings.world_model
        self.kept, self.held_out = Episodes(self.settings.capacity), Episodes(self.settings.capacity)
        self.seen = 0

    def remember(self, history: History, profiles: Array) -> None:
        """Every tenth episode is held out, from the second on, and so are those of members left out."""
        aside = (self.seen + np.arange(len(profiles))) % HELD_OUT_EVERY == 1
        if (members := self.settings.members) is not None:
            aside |= ~np.isin(profiles, members).all(1)
        self.kept.add(history, profiles, ~aside)
        self.held_out.add(history, profiles, aside)
        self.seen += len(profiles)

    def starts(self, order: pb.PlayRequest, rng: np.random.Generator) -> History:
        if order.start == pb.START_FIRST:
            return self.kept.starts(order.episodes, 0, None, rng)
        return self.kept.starts(order.episodes, self.planning.history, self.planning.window, rng)

    async def refit(self, order: pb.RefitRequest) -> dict[str, float]:
        rng, batch, steps = np.random.default_rng(order.seed), self.settings.batch, self.settings.steps
        if order.updates and len(self.kept):
            recent = self.kept.newest(self.planning.window)
            # Every other batch is of recent steps, since those are where planning will start.
            for update in range(order.updates):
                await self.client.observe(
                    self.kept.sequences(batch, steps, rng, recent if update % 2 else None)
                )
        if not order.measure or not len(self.held_out):
            return {}
        among = (
            self.held_out.of(order.profile)
            if order.profile
            else self.held_out.newest(self.planning.window // HELD_OUT_EVERY + 1)
        )
        if not among.any():
            return {}
        return await self.client.observe(
            self.held_out.sequences(MEASURED_BATCHES * batch, steps, rng, among), True
        )

    def state(self) -> dict[str, Any]:
        return {"seen": self.seen, "stores": [vars(self.kept), vars(self.held_out)]}

    def load(self, seen: int, stores: list[dict[str, Any]]) -> None:
        self.seen = seen
        for store, saved in zip((self.kept, self.held_out), stores, strict=True):
            store.layout, store.columns = saved["layout"], saved["columns"]
