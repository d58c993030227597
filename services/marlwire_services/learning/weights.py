"""Networks' states as safetensors bytes."""

from collections.abc import Callable

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from marlwire.errors import BadInput

FORMAT = {"format_version": "1"}
State = dict[str, Tensor]


def save(state: State) -> bytes:
    return safetensors.torch.save({key: value.contiguous() for key, value in state.items()}, FORMAT)


def load(data: bytes, take: Callable[[State], object]) -> None:
    try:
        take(safetensors.torch.load(data))
    except (SafetensorError, RuntimeError, KeyError) as error:
        raise BadInput(f"these weights do not fit: {' '.join(str(error).split())}") from None


def under(prefix: str, state: State) -> State:
    return {key.removeprefix(prefix): value for key, value in state.items() if key.startswith(prefix)}
