"""The partner model: an actor trained by supervised learning on a real partner's newest answers."""

import copy

import torch
from torch import Tensor

from marlwire.agent import Setup
from marlwire.data import Lesson
from marlwire_services.learning.optimizer import Optimizer
from marlwire_services.learning.policy import Trainable
from marlwire_services.learning.settings import ModelSettings
from marlwire_services.learning.weights import State, under


class PartnerModel(Trainable):
    def __init__(self, setup: Setup, settings: ModelSettings) -> None:
        super().__init__(setup, settings)
        self.settings = settings
        self.optimizer = Optimizer(list(self.actor.parameters()), settings)
        self.aids["optimizer"] = self.optimizer
        self.window: dict[str, Tensor] = {}

    def fit(self, lesson: Lesson) -> None:
        settings = self.settings
        new = {"features": torch.from_numpy(self.features(lesson.view)[0])}
        known = lesson.probabilities
        new["targets"] = self.actions.features(lesson.actions) if known is None else torch.tensor(known)
        if lesson.view.mask is not None:
            new["mask"] = torch.tensor(lesson.view.mask)
        self.actor.scale.update(new["features"])
        self.window = {
            k: torch.cat([v, self.window.get(k, v[:0])])[: settings.window] for k, v in new.items()
        }
        features, masks = self.actor.scale(self.window["features"]), self.window.get("mask")
        age = (torch.arange(len(features)) - len(lesson.actions)).clamp_min(0)
        weights = 0.5 ** (age / settings.half_life)
        draws = torch.multinomial(weights, settings.updates * settings.batch, True, generator=self.generator)
        for rows in draws.split(settings.batch):
            outputs = self.actor(features.index_select(0, rows))
            distribution = self.actions.distribution(outputs, None if masks is None else masks[rows])
            targets = self.window["targets"].index_select(0, rows)
            loss = distribution.imitation_loss(targets, self.generator).mean()
            self.optimizer.descend(loss, settings.learning_rate)

    def snapshot(self) -> "PartnerModel":
        """The whole learner, so that it can go on from any version. A window never changes in place."""
        shared = [self.features, self.actions, self.settings, self.window]
        return copy.deepcopy(self, {id(part): part for part in shared})

    def _state(self) -> State:
        return super()._state() | {f"window.{name}": column for name, column in self.window.items()}

    def _load(self, state: State) -> None:
        super()._load(state)
        self.window = under("window.", state)
