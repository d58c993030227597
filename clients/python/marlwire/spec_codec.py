"""Spaces, seats and games on the wire."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple

from marlwire import spaces, tensors
from marlwire.data import Array
from marlwire.errors import BadInput
from marlwire.spec import Entities, GameSpec, Seat
from marlwire.v1 import game_pb2 as pb
from marlwire.v1.tensor_pb2 import Tensor

MAX_SPACE_SIZE = 2**26
"""Numbers, or options, in one leaf of a space."""


def encode_space(space: Space[Any]) -> pb.Space:
    if isinstance(space, Box):
        return pb.Space(box=pb.BoxSpace(shape=space.shape, low=_bound(space.low), high=_bound(space.high)))
    if isinstance(space, Discrete):
        code = tensors.dtype_code(space.dtype)
        return pb.Space(discrete=pb.DiscreteSpace(count=int(space.n), start=int(space.start), dtype=code))
    if isinstance(space, MultiDiscrete):
        counts, starts = tensors.encode(space.nvec), tensors.encode(space.start)
        return pb.Space(multi_discrete=pb.MultiDiscreteSpace(counts=counts, starts=starts))
    if isinstance(space, MultiBinary):
        return pb.Space(multi_binary=pb.MultiBinarySpace(shape=space.shape))
    if isinstance(space, Dict):
        parts = map(encode_space, space.spaces.values())
        return pb.Space(dict=pb.CompositeSpace(parts=parts, keys=map(str, space.spaces)))
    if isinstance(space, Tuple):
        return pb.Space(tuple=pb.CompositeSpace(parts=map(encode_space, space.spaces)))
    raise BadInput(f"{type(space).__name__} spaces are not supported")


def _bound(values: Array) -> Tensor:
    first = values.flat[0]
    return tensors.encode(np.asarray(first) if (values == first).all() else values)


def decode_space(message: pb.Space) -> Space[Any]:
    try:
        return _decode_space(message)
    except (AssertionError, ValueError, TypeError, OverflowError) as error:
        raise BadInput(f"not a valid space: {' '.join(str(error).split())}") from None


def _decode_space(message: pb.Space) -> Space[Any]:
    match message.WhichOneof("kind"):
        case "box":
            shape = _sized(message.box.shape)
            low, high = (
                np.broadcast_to(tensors.decode(t), shape) for t in (message.box.low, message.box.high)
            )
            return Box(low, high, shape, low.dtype.type)
        case "discrete":
            choice = message.discrete
            dtype: Any = tensors.numpy_dtype(choice.dtype)
            return Discrete(_sized([choice.count])[0], start=choice.start, dtype=dtype)
        case "multi_discrete":
            counts = tensors.decode(message.multi_discrete.counts)
            _sized([int(counts.sum(dtype=float))])
            return MultiDiscrete(
                counts, counts.dtype.type, start=tensors.decode(message.multi_discrete.starts)
            )
        case "multi_binary":
            shape = _sized(message.multi_binary.shape)
            return MultiBinary(shape[0] if len(shape) == 1 else shape)
        case "dict":
            return Dict(list(zip(message.dict.keys, map(_decode_space, message.dict.parts), strict=True)))
        case "tuple":
            return Tuple(map(_decode_space, message.tuple.parts))
    raise ValueError("its kind is unset")


def _sized(shape: Any) -> tuple[int, ...]:
    if not 0 < math.prod(shape) <= MAX_SPACE_SIZE:
        raise ValueError(f"a leaf has 1 to {MAX_SPACE_SIZE:,} numbers or options")
    return tuple(shape)


def encode_seat(seat: Seat) -> pb.Seat:
    return pb.Seat(
        name=seat.name,
        observation_space=encode_space(seat.observation_space),
        action_space=encode_space(seat.action_space),
        masked=seat.masked,
        entities=[asdict(group) for group in seat.entities],
        features=seat.features,
    )


def decode_seat(message: pb.Seat) -> Seat:
    action_space = decode_space(message.action_space)
    if not isinstance(action_space, spaces.LEAF_TYPES):
        raise BadInput(f"the actions of {message.name} must be Box, Discrete, MultiDiscrete or MultiBinary")
    entities = tuple(Entities(e.start, e.count, e.width, e.partners) for e in message.entities)
    observation_space = decode_space(message.observation_space)
    return Seat(
        message.name, observation_space, action_space, message.masked, entities, dict(message.features)
    )


def encode_game(game: GameSpec) -> pb.Game:
    return pb.Game(
        seats=map(encode_seat, game.seats),
        saves_state=game.saves_state,
        reference=game.reference,
        symmetric=game.symmetric,
        payoffs=None if game.payoffs is None else tensors.encode(game.payoffs),
    )


def decode_game(message: pb.Game) -> GameSpec:
    reference = dict(sorted(message.reference.items()))
    payoffs = tensors.decode(message.payoffs) if message.HasField("payoffs") else None
    seats = tuple(map(decode_seat, message.seats))
    return GameSpec(seats, message.saves_state, reference, message.symmetric, payoffs)
