"""Batches on the wire. Encoders fill a field of a larger message; decoders leave checking to `checks`."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
from google.protobuf.message import Message

from marlwire.data import Answer, Array, Experience, Frame, History, View
from marlwire.errors import BadInput
from marlwire.tensors import decode, encode
from marlwire.v1 import agent_pb2, environment_pb2, tensor_pb2


def put(message: Message, **arrays: Array | None) -> None:
    """Sets the tensor fields of those names, leaving out None."""
    for name, array in arrays.items():
        if array is not None:
            encode(np.asarray(array), getattr(message, name))


def optional(message: Message, name: str) -> Array | None:
    return decode(getattr(message, name)) if message.HasField(name) else None


def put_all(field: Any, arrays: Iterable[Array]) -> None:
    for array in arrays:
        encode(array, field.add())


def put_view(message: tensor_pb2.View, view: View) -> None:
    put_all(message.leaves, view.leaves)
    if view.mask is not None:
        encode(view.mask, message.mask)


def view(message: tensor_pb2.View) -> View:
    if not (leaves := message.leaves[:]):
        raise BadInput("a view has no observations")
    return View(list(map(decode, leaves)), optional(message, "mask"))


def put_answer(message: agent_pb2.ActResponse, answer: Answer) -> None:
    put(message, **vars(answer))


def answer(message: agent_pb2.ActResponse) -> Answer:
    extras = [optional(message, name) for name in ("probabilities", "values", "memory")]
    return Answer(decode(message.actions), *extras)


def put_frame(message: environment_pb2.Frame, frame: Frame) -> None:
    for seen in frame.views:
        put_view(message.views.add(), seen)
    put(message, active=frame.active, rewards=frame.rewards, terminated=frame.terminated)
    put(message, states=frame.states, pictures=frame.pictures)
    for name, values in frame.metrics.items():
        encode(values, message.metrics[name])


def frame(message: environment_pb2.Frame) -> Frame:
    return Frame(
        list(map(view, message.views[:])),
        decode(message.active),
        decode(message.rewards),
        decode(message.terminated),
        {name: decode(values) for name, values in message.metrics.items()},
        optional(message, "states"),
        optional(message, "pictures"),
    )


def put_history(message: environment_pb2.History | agent_pb2.Experience, steps: History | Experience) -> None:
    for seen in steps.views:
        put_view(message.views.add(), seen)
    put_all(message.actions, steps.actions)
    put(message, active=steps.active, rewards=steps.rewards, terminated=steps.terminated)


def history(message: environment_pb2.History | agent_pb2.Experience) -> History:
    return History(
        [view(seen) for seen in message.views],
        [decode(actions) for actions in message.actions],
        decode(message.active),
        decode(message.rewards),
        decode(message.terminated),
    )


def put_experience(message: agent_pb2.Experience, experience: Experience) -> None:
    put_history(message, experience)
    put_all(message.next_actions, experience.next_actions)
    put(message, memory=experience.memory)


def experience(message: agent_pb2.Experience) -> Experience:
    next_actions = [decode(actions) for actions in message.next_actions]
    return Experience(**vars(history(message)), next_actions=next_actions, memory=optional(message, "memory"))


def json_object(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text or "{}"))
    except (ValueError, TypeError):
        raise BadInput("settings must be a JSON object") from None
