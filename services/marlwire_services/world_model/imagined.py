"""Episodes that a world model plays."""

import copy

import numpy as np
import torch
from torch import Tensor

from marlwire import spaces
from marlwire.data import Array, Frame, History, View
from marlwire.errors import BadInput
from marlwire_envs.game import Batch
from marlwire_services.learning.dynamics import GOES_ON, TERMINATED, TRUNCATED, Reader, Seen
from marlwire_services.learning.world_model import WorldModel


class Imagined(Batch):
    """They go on from the last frames of `history`."""

    @torch.inference_mode()
    def __init__(self, model: WorldModel, history: History, seed: int) -> None:
        self.model, self.generator = model, torch.Generator().manual_seed(seed)
        seen, self.active = model.read(history), history.active[-1].copy()
        self.memory = model.recall(history, seen)[2]
        self.seen = [one[-len(self.active) :] for one in seen]
        self.rows = np.arange(len(self.active))
        """The rows that `seen`, `memory` and `active` still hold."""

    def reset(self, rows: Array, seeds: Array) -> Frame:
        raise BadInput("a world model starts from histories")

    @torch.inference_mode()
    def _keep(self, rows: Array) -> None:
        places = np.searchsorted(self.rows, rows)
        self.seen = [one[places] for one in self.seen]
        self.memory, self.active, self.rows = self.memory[:, places], self.active[places], rows

    @torch.inference_mode()
    def replace(self, rows: Array, other: "Imagined") -> None:
        """Puts the episodes of `other` in those rows."""
        self._keep(np.setdiff1d(self.rows, rows))
        order = np.argsort(joined := np.concatenate([self.rows, rows]))
        self.seen = [mine.followed_by(new)[order] for mine, new in zip(self.seen, other.seen, strict=True)]
        self.memory = torch.cat([self.memory, other.memory], 1)[:, order]
        self.active, self.rows = np.concatenate([self.active, other.active])[order], joined[order]

    def fork(self, rows: Array) -> "Imagined":
        fork = copy.copy(self)
        fork._keep(rows)
        fork.rows, fork.generator = np.arange(len(rows)), self.generator.clone_state()
        return fork

    @torch.inference_mode()
    def step(self, rows: Array, actions: list[Array]) -> Frame:
        if len(rows) < len(self.rows):
            self._keep(rows)
        dynamics, live = self.model.dynamics, self.model.tensor(np.ones((1, len(rows)), bool))
        states, numbers, self.memory = dynamics.remember(self.seen, actions, self.memory, live)
        # One draw for all seats, so that those whose endings are equally likely end together.
        chance = torch.rand(len(rows), generator=self.generator).numpy() if self._samples else 0.5
        views, rewards, endings = [], [], []
        for i, reader in enumerate(dynamics.readers):
            predictions, hidden = dynamics.predict(i, states[i], numbers[i], self.seen[i], actions[i])
            view, self.seen[i] = self._next(reader, predictions, self.seen[i])
            (reward, ending), scale = dynamics.outcome(i, hidden, self.seen[i]), dynamics.predictors[i].reward
            shares = ending.softmax(1).cpu().numpy()
            # A time limit is no part of the dynamics, so truncation is never drawn.
            goes_on = np.where(shares[:, TRUNCATED] > 0.5, TRUNCATED, GOES_ON)
            endings.append(np.where(shares[:, TERMINATED] > chance, TERMINATED, goes_on))
            rewards.append(scale.undo(reward).cpu().numpy())
            views.append(view)
        acted, ended = self.active, np.stack(endings, 1)
        self.active = acted & (ended == GOES_ON)
        return Frame(views, self.active, np.stack(rewards, 1) * acted, acted & (ended == TERMINATED))

    @property
    def _samples(self) -> bool:
        return self.model.settings.sample

    def _next(self, reader: Reader, predictions: list[Tensor], before: Seen) -> tuple[View, Seen]:
        generator = self.generator if self._samples else None
        each = zip(reader.parts, predictions, before.codes, strict=True)
        codes = [part.choose(predicted, old, generator) for part, predicted, old in each]
        if reader.seat.masked:
            codes[-1] = _mask(predictions[-1], spaces.choices(reader.seat.action_space))
        arrays = [part.values(code) for part, code in zip(reader.parts, codes, strict=True)]
        view = View(arrays[:-1], arrays[-1].astype(bool)) if reader.seat.masked else View(arrays)
        return view, reader.read(view, codes)


def _mask(logits: Tensor, counts: list[int]) -> Tensor:
    """The actions that are more likely legal than not, and at least the likeliest of each part."""
    odds = (logits[:, 1] - logits[:, 0]).split(counts, 1)
    return torch.cat([(part > 0) | (part == part.amax(1, keepdim=True)) for part in odds], 1).long()
