"""Learning a world model from real steps, and measuring it on others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from marlwire.data import Array, History
from marlwire.spec import GameSpec
from marlwire_services.learning import weights
from marlwire_services.learning.dynamics import GOES_ON, TERMINATED, TRUNCATED, Dynamics, Seen
from marlwire_services.learning.optimizer import Optimizer
from marlwire_services.learning.parts import Cells
from marlwire_services.learning.settings import WorldModelSettings

MAX_REWARD_CLASSES = 8
MAX_RECALLS = 16
COUNTED_SHARE = 4
"""One in this many of a batch's steps feeds the running statistics."""


@dataclass
class Forecast:
    """One seat's predictions of single steps, beside what happened."""

    seat: int
    acted: Tensor
    before: Seen
    after: Seen
    parts: list[Tensor]
    reward: Tensor
    ending: Tensor
    true_reward: Tensor
    true_ending: Tensor


class WorldModel:
    def __init__(self, game: GameSpec, settings: WorldModelSettings, seed: int) -> None:
        self.game, self.settings = game, settings
        self.dynamics = Dynamics(game.seats, settings, torch.Generator().manual_seed(seed))
        self.optimizer = Optimizer([p for p in self.dynamics.parameters() if p.numel()], settings)
        self.whole = nn.ModuleDict({"dynamics": self.dynamics, "optimizer": self.optimizer})

    def save(self) -> bytes:
        return weights.save(self.whole.state_dict())

    def restore(self, data: bytes) -> None:
        weights.load(data, self.whole.load_state_dict)

    def tensor(self, array: Array) -> Tensor:
        return torch.tensor(array, device=self.settings.device)

    def read(self, history: History) -> list[Seen]:
        views = [view.flat() for view in history.views]
        return [r.read(view, r.code(view)) for r, view in zip(self.dynamics.readers, views, strict=True)]

    def recall(self, history: History, seen: list[Seen]) -> tuple[list[Tensor], list[Tensor], Tensor]:
        """`Dynamics.remember` over all of a history's steps, from an empty memory."""
        steps, episodes, seats = history.rewards.shape
        memory = torch.zeros(seats, episodes, self.dynamics.memory_size, device=self.settings.device)
        if not steps:
            return [], [], memory
        before, live = [s[: steps * episodes] for s in seen], self.tensor(history.active[:-1].max(2))
        return self.dynamics.remember(before, list(map(_flat, history.actions)), memory, live)

    def _forecasts(self, history: History) -> Iterator[Forecast]:
        seen, episodes = self.read(history), history.active.shape[1]
        states, numbers, _ = self.recall(history, seen)
        endings = np.where(history.terminated, TERMINATED, np.where(history.active[1:], GOES_ON, TRUNCATED))
        for i, one in enumerate(seen):
            before, after = one[:-episodes], one[episodes:]
            parts, hidden = self.dynamics.predict(i, states[i], numbers[i], before, _flat(history.actions[i]))
            acted, *truth = (
                self.tensor(a[..., i].ravel()) for a in (history.active[:-1], history.rewards, endings)
            )
            yield Forecast(i, acted, before, after, parts, *self.dynamics.outcome(i, hidden, after), *truth)

    def learn(self, history: History) -> dict[str, float]:
        """One gradient step, with the true observations fed in throughout."""
        self._count(history)
        settings, losses = self.settings, []
        for f in self._forecasts(history):
            parts, scale = self.dynamics.readers[f.seat].parts, self.dynamics.predictors[f.seat].reward
            each = zip(parts, f.parts, f.before.codes, f.after.codes, strict=True)
            loss = nn.functional.cross_entropy(f.ending, f.true_ending, reduction="none")
            loss = loss + settings.reward_weight * (f.reward - (f.true_reward - scale.mean) / scale.std) ** 2
            loss = sum((part.loss(guess, old, new, settings.balance) for part, guess, old, new in each), loss)
            losses.append((loss * f.acted).mean())
        total = torch.stack(losses).mean()
        self.optimizer.descend(total, settings.learning_rate)
        return {"loss": total.item()}

    @torch.no_grad()
    def _count(self, history: History) -> None:
        for i, (reader, view) in enumerate(zip(self.dynamics.readers, history.views, strict=True)):
            acted = history.active[:-1, :, i]
            if not acted.any():
                continue
            self.dynamics.predictors[i].reward.update(self.tensor(history.rewards[..., i][acted])[:, None])
            steps, episodes = (index[::COUNTED_SHARE] for index in np.nonzero(acted))
            before, after = view[steps, episodes], view[steps + 1, episodes]
            for part, values in zip(reader.parts, after.arrays, strict=True):
                part.meet(values)
            reader.ordered.update(reader.order(before))
            moves = reader.moves(history.actions[i][steps, episodes])
            for part, old, new in zip(reader.parts, reader.code(before), reader.code(after), strict=True):
                part.count(old, moves, new)

    @torch.no_grad()
    def measure(self, history: History) -> dict[str, float]:
        """Of single steps, with each cell's likeliest class.

        `observation_error` is the misses as a share of those made by guessing that nothing changes,
        `reward_error` likewise against guessing the mean, and `error` the mean of the two, each cut at 1.
        """
        misses, cells, rewards, endings = np.zeros(2), [], [], []
        for f in self._forecasts(history):
            reader, scale = self.dynamics.readers[f.seat], self.dynamics.predictors[f.seat].reward
            for part, predicted, old, new in zip(
                reader.parts, f.parts, f.before.codes, f.after.codes, strict=True
            ):
                guess = part.choose(predicted, old, None)[f.acted]
                misses += part.misses(guess, old[f.acted], new[f.acted])
                if isinstance(part, Cells):
                    cells.append(torch.stack([guess.flatten(), new[f.acted].flatten()]))
            rewards.append(torch.stack([scale.undo(f.reward), f.true_reward])[:, f.acted])
            endings.append((f.ending.argmax(1) == f.true_ending)[f.acted])
        guessed, earned = torch.cat(rewards, 1).cpu().numpy()
        errors = {
            "observation_error": _share(*misses),
            "reward_error": _share(np.abs(guessed - earned).sum(), np.abs(earned - earned.mean()).sum()),
        }
        figures = {"error": sum(errors.values()) / 2, **errors}
        figures["ending_accuracy"] = torch.cat(endings).float().mean().item()
        if cells:
            figures |= _recalls("", *torch.cat(cells, 1).cpu().numpy())
        # Rare fractions would look like a few classes, and be other ones at each measurement.
        if len(classes := np.unique(earned)) <= MAX_REWARD_CLASSES and not (classes % 1).any():
            figures |= _recalls("reward_", classes[np.abs(guessed[:, None] - classes).argmin(1)], earned)
        return figures


def _flat(array: Array) -> Array:
    return array.reshape(-1, *array.shape[2:])


def _share(misses: float, baseline: float) -> float:
    return float(min(misses / max(baseline, 1e-6), 1))


def _recalls(prefix: str, guess: Array, truth: Array) -> dict[str, float]:
    right = guess == truth
    recalls = {
        f"{prefix}recall_{c:g}": float(right[truth == c].mean()) for c in np.unique(truth)[:MAX_RECALLS]
    }
    return {f"{prefix}accuracy": float(right.mean()), **recalls}
