"""The world model's network: joint, recurrent, and with a prediction for each seat."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Discrete, MultiBinary
from torch import Generator, Tensor, nn

from marlwire import spaces
from marlwire.data import Array, View
from marlwire.spec import Seat
from marlwire_services.learning import crossing, parts
from marlwire_services.learning.actions import Actions
from marlwire_services.learning.features import Features
from marlwire_services.learning.networks import Scale, device, initialise
from marlwire_services.learning.settings import WorldModelSettings

MAX_MOVES = 32
"""With more actions than this, one map of cells serves them all."""
GOES_ON, TERMINATED, TRUNCATED = range(3)


@dataclass
class Seen:
    """One seat's observations as the network has read them, a row each."""

    codes: list[Tensor]
    """One per part; the mask, if there is one, is last."""
    numbers: Tensor
    """Its vectors, standardised."""
    encoding: Tensor

    def __getitem__(self, rows: Any) -> "Seen":
        return Seen([codes[rows] for codes in self.codes], self.numbers[rows], self.encoding[rows])

    def followed_by(self, other: "Seen") -> "Seen":
        codes = [torch.cat(pair) for pair in zip(self.codes, other.codes, strict=True)]
        return Seen(
            codes, torch.cat([self.numbers, other.numbers]), torch.cat([self.encoding, other.encoding])
        )


class Reader(nn.Module):
    """A seat's parts, its actions, and the layer that encodes what it sees."""

    def __init__(self, seat: Seat, settings: WorldModelSettings) -> None:
        super().__init__()
        self.seat, self.actions, self.device = seat, Actions(seat.action_space), settings.device
        few = isinstance(seat.action_space, Discrete) and seat.action_space.n <= MAX_MOVES
        self.move_count = self.actions.size if few else 1
        leaves = spaces.leaves(seat.observation_space) + [MultiBinary(self.actions.size)] * seat.masked
        self.parts = [parts.part(leaf, settings.tiles, self.move_count) for leaf in leaves]
        self.held = nn.ModuleList(self.parts)
        self.entities = Features(seat) if seat.entities else None
        self.ordered = Scale(self.entities.size if self.entities else 0)
        self.numbers = sum(part.inputs for part in self.parts if isinstance(part, parts.Vector))
        inputs = sum(part.inputs for part in self.parts) + len(self.ordered.mean)
        self.encoder = nn.Linear(inputs, settings.width // 2)
        self.crossed = [i for i, part in enumerate(self.parts) if crossing.crosses(part, self.move_count)]
        self.crossings = nn.ModuleList(
            crossing.Crossing(self.parts[i].inputs, self.move_count) for i in self.crossed
        )

    def code(self, view: View) -> list[Tensor]:
        return [part.code(array).to(self.device) for part, array in zip(self.parts, view.arrays, strict=True)]

    def order(self, view: View) -> Tensor:
        ordered = self.entities(view)[0] if self.entities else np.zeros((len(view), 0), np.float32)
        return torch.from_numpy(ordered).to(self.device)

    def read(self, view: View, codes: list[Tensor]) -> Seen:
        features = [part.features(code) for part, code in zip(self.parts, codes, strict=True)]
        ordered = self.ordered(self.order(view))
        vectors = [f for part, f in zip(self.parts, features, strict=True) if isinstance(part, parts.Vector)]
        encoding = self.encoder(_joined([*features, ordered])).relu_()
        return Seen(codes, torch.cat([ordered[:, :0], *vectors], 1), encoding)

    def cross(self, seen: Seen, taken: Tensor, earlier: Tensor) -> list[Tensor]:
        each = zip(self.crossed, self.crossings, strict=True)
        return [layer(self.parts[i], seen.codes[i], taken, earlier) for i, layer in each]

    def moves(self, actions: Array) -> Tensor:
        """Which map of cells applies to each row."""
        return (self.actions.from_game(actions)[:, 0].long() % self.move_count).to(self.device)


class Predictor(nn.Module):
    """One seat's future, from its own encoding and action followed by the other seats'."""

    def __init__(self, readers: list[Reader], settings: WorldModelSettings) -> None:
        super().__init__()
        width, own, actions = settings.width, readers[0], sum(reader.actions.size for reader in readers)
        self.step_size = len(readers) * (width // 2) + actions
        self.crossed = crossing.WIDTH * sum(len(reader.crossed) for reader in readers)
        self.mix = nn.Linear(2 * self.step_size + self.crossed, width)
        self.core = nn.GRUCell(width, settings.memory)
        self.decoder = nn.Linear(width + settings.memory, width)
        self.head = nn.Linear(width + self.crossed, sum(part.outputs for part in own.parts))
        self.linear = nn.Parameter(torch.zeros(sum(r.numbers for r in readers) + actions, own.numbers))
        self.judge = nn.Linear(width + self.crossed + width // 2, width // 4)
        self.verdict = nn.Linear(width // 4, 4)
        self.reward = Scale(1)


class Dynamics(nn.Module):
    """Seats with equal spaces share their weights, and differ by a bias. Rows are time-major."""

    def __init__(self, seats: tuple[Seat, ...], settings: WorldModelSettings, generator: Generator) -> None:
        super().__init__()
        self.device, count = device(settings.device), len(seats)
        kinds = [(s.observation_space, s.action_space, s.masked, s.entities) for s in seats]
        self.shared = all(kind == kinds[0] for kind in kinds)
        copies = count if self.shared else 1
        self.orders = [[i, *(j for j in range(count) if j != i)] for i in range(count)]
        readers = [Reader(seat, settings) for seat in seats[: count // copies]]
        self.readers = readers * copies
        predictors = [Predictor([self.readers[j] for j in o], settings) for o in self.orders[: len(readers)]]
        self.predictors = predictors * copies
        self.held = nn.ModuleList([*readers, *predictors])
        self.memory_size = settings.memory + predictors[0].step_size
        """The GRU's state, and the last step as it was read, since a GRU is slow to learn a rare cause."""
        self.biases = nn.Parameter(torch.zeros(count, settings.width))
        initialise(self, [layer for p in predictors for layer in (p.head, p.verdict)], generator)
        self.to(self.device)

    def remember(
        self, seen: list[Seen], actions: list[Array], memory: Tensor, live: Tensor
    ) -> tuple[list[Tensor], list[Tensor], Tensor]:
        """Runs through `live` [T, B] steps from `memory` [seats, B, size], which a dead step clears.

        Gives each seat's states and numbers, [T x B, ...], and the last memory.
        """
        taken = [r.actions.features(a).to(self.device) for r, a in zip(self.readers, actions, strict=True)]
        states, numbers, last, crossed = [], [], [], []
        for reader, own, now, kept in zip(self.readers, seen, taken, memory, strict=True):
            before = kept[:, -self.predictors[0].step_size + own.encoding.shape[1] :][:, : now.shape[1]]
            crossed.append(reader.cross(own, now, torch.cat([before, now * live.reshape(-1, 1)])[: len(now)]))
        for i, (predictor, order) in enumerate(zip(self.predictors, self.orders, strict=True)):
            joint = torch.cat([x for j in order for x in (seen[j].encoding, taken[j])], 1)
            state, previous = memory[i].split([predictor.core.hidden_size, joint.shape[1]], 1)
            earlier = torch.cat([previous, joint * live.reshape(-1, 1)])
            pairs = [x for j in order for x in crossed[j]]
            mixed = predictor.mix(torch.cat([joint, earlier[: len(joint)], *pairs], 1))
            mixed = (mixed + self.biases[i]).relu_()
            memories = [state]
            for step, alive in zip(mixed.unflatten(0, live.shape), live, strict=True):
                memories.append(predictor.core(step, memories[-1]) * alive[:, None])
            states.append(torch.cat([mixed, torch.cat(memories[1:]), *pairs], 1))
            numbers.append(torch.cat([x for j in order for x in (seen[j].numbers, taken[j])], 1))
            last.append(torch.cat([memories[-1], earlier[len(joint) :]], 1))
        return states, numbers, torch.stack(last)

    def predict(
        self, seat: int, state: Tensor, numbers: Tensor, seen: Seen, actions: Array
    ) -> tuple[list[Tensor], Tensor]:
        """Each part's prediction, and the hidden layer that `outcome` takes."""
        reader, predictor = self.readers[seat], self.predictors[seat]
        state, pairs = state.split([predictor.decoder.in_features, predictor.crossed], 1)
        hidden, moves = _joined([predictor.decoder(state).relu_(), pairs]), reader.moves(actions)
        outputs = predictor.head(hidden).split([part.outputs for part in reader.parts], 1)
        sizes = [part.inputs * isinstance(part, parts.Vector) for part in reader.parts]
        linear = (numbers @ predictor.linear).split(sizes, 1)
        each = zip(reader.parts, outputs, seen.codes, linear, strict=True)
        return [part.predict(out, before, moves, line) for part, out, before, line in each], hidden

    def outcome(self, seat: int, hidden: Tensor, after: Seen) -> tuple[Tensor, Tensor]:
        """The standardised reward and the logits of the ending. They see the observation that follows."""
        predictor = self.predictors[seat]
        outputs = predictor.verdict(predictor.judge(torch.cat([hidden, after.encoding], 1)).relu_())
        return outputs[:, 0], outputs[:, 1:]


def _joined(blocks: list[Tensor]) -> Tensor:
    blocks = [block for block in blocks if block.shape[1]]
    return blocks[0] if len(blocks) == 1 else torch.cat(blocks, 1)
