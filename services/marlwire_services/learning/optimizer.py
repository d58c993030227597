"""Gradient descent with its state in a module, so that it saves like any other.

It calls torch's functional optimisers: the classes import the compiler, which doubles start-up time.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.optim.adam import adam
from torch.optim.rmsprop import rmsprop

from marlwire_services.learning.settings import Descent


class Optimizer(nn.Module):
    def __init__(self, parameters: Sequence[Tensor], settings: Descent) -> None:
        super().__init__()
        self.settings, self.weights = settings, list(parameters)
        self.means = self._slots("mean", [torch.zeros_like(weight) for weight in parameters])
        self.squares = self._slots("square", [torch.zeros_like(weight) for weight in parameters])
        self.steps = self._slots("step", [torch.zeros((), device=weight.device) for weight in parameters])

    def _slots(self, name: str, slots: list[Tensor]) -> list[Tensor]:
        for i, slot in enumerate(slots):
            self.register_buffer(f"{name}_{i}", slot)
        return slots

    def descend(self, loss: Tensor, step_size: float) -> None:
        """One step, on the gradient of this optimiser's own parameters alone."""
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, self.weights)]
        with torch.no_grad():
            if limit := self.settings.max_gradient:
                norm = nn.utils.get_total_norm(gradients, foreach=True)
                gradients = (
                    [gradient * (limit / norm) for gradient in gradients] if norm > limit else gradients
                )
            if self.settings.optimizer == "adam":
                adam(
                    *(self.weights, gradients, self.means, self.squares, [], self.steps),
                    fused=True, amsgrad=False, beta1=0.9, beta2=0.99,
                    lr=step_size, weight_decay=0, eps=1e-6, maximize=False,
                )  # fmt: skip
            else:
                rmsprop(
                    *(self.weights, gradients, self.squares, [], [], self.steps),
                    foreach=True, lr=step_size, alpha=0.99, eps=1e-5,
                    weight_decay=0, momentum=0, centered=False,
                )  # fmt: skip
