"""Arrays from another process, checked against the game before anything uses them."""

from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box

from marlwire import spaces
from marlwire.data import Answer, Array, Experience, Frame, History, View
from marlwire.errors import BadInput
from marlwire.spec import Seat

MAX_ROWS = 2**20
"""Per call, and per batch of episodes."""
Shape = tuple[int, ...]


def leading(array: Array, axes: int = 1) -> Shape:
    """The lengths of the first axes, which count rows or steps."""
    lead = array.shape[:axes]
    if len(lead) < axes or min(lead) < 1 or max(lead) > MAX_ROWS:
        raise BadInput(
            f"expected a batch of 1 to {MAX_ROWS:,} rows, not a tensor of shape {list(array.shape)}"
        )
    return lead


def one_each(what: str, items: Any, count: int) -> None:
    if len(items) != count:
        raise BadInput(f"expected {count} {what}, not {len(items)}")


def array(what: str, values: Array, shape: Shape, dtype: Any) -> Array:
    """`values` as finite numbers of `dtype`. Only floats may lose precision on the way."""
    if values.shape != shape:
        raise BadInput(f"{what}: expected shape {list(shape)}, not {list(values.shape)}")
    cast = values
    if values.dtype != dtype:
        with np.errstate(invalid="ignore", over="ignore"):
            cast = values.astype(dtype)
        if cast.dtype.kind != "f" and (cast != values).any():
            raise BadInput(f"{what}: expected {cast.dtype} values, not {values[cast != values][0]}")
    if cast.dtype.kind == "f" and np.count_nonzero(np.isfinite(cast)) < cast.size:
        raise BadInput(f"{what}: expected finite numbers, not {cast[~np.isfinite(cast)][0]}")
    return cast


def member(what: str, space: Space[Any], values: Array, lead: Shape, bounds: bool = True) -> Array:
    """Values of a leaf space. Games often overstep a Box's bounds in observations, so those are optional."""
    values = array(what, values, (*lead, *spaces.shape(space)), space.dtype)
    if bounds or not isinstance(space, Box):
        low, high = spaces.limits(space)
        if np.count_nonzero(outside := (values < low) | (values > high)):
            raise BadInput(f"{what}: expected values in {space}, not {values[outside][0]}")
    return values


def view(seat: Seat, seen: View, lead: Shape) -> View:
    what, leaves = f"observations of {seat.name}", spaces.leaves(seat.observation_space)
    one_each(f"tensors for the {what}", seen.leaves, len(leaves))
    checked = View(
        [member(what, *pair, lead, bounds=False) for pair in zip(leaves, seen.leaves, strict=True)]
    )
    if seat.masked != (seen.mask is not None):
        raise BadInput(f"{seat.name} has {'an' if seat.masked else 'no'} action mask in this game")
    if seen.mask is not None:
        counts = spaces.choices(seat.action_space)
        checked.mask = array(f"masks of {seat.name}", seen.mask, (*lead, sum(counts)), bool)
        if not np.logical_or.reduceat(checked.mask, spaces.starts(counts), axis=-1).all():
            raise BadInput(f"an action mask of {seat.name} allows no action")
    return checked


def actions(seats: tuple[Seat, ...], chosen: list[Array], lead: Shape) -> list[Array]:
    one_each("tensors of actions", chosen, len(seats))
    pairs = zip(seats, chosen, strict=True)
    return [member(f"actions of {seat.name}", seat.action_space, values, lead) for seat, values in pairs]


def views(seats: tuple[Seat, ...], seen: list[View], lead: Shape) -> list[View]:
    one_each("views", seen, len(seats))
    return [view(seat, one, lead) for seat, one in zip(seats, seen, strict=True)]


def answer(seat: Seat, asked: View, given: Answer, memory_size: int = 0) -> Answer:
    rows, counts = len(asked), spaces.choices(seat.action_space)
    checked = Answer(member("actions", seat.action_space, given.actions, (rows,)))
    if asked.mask is not None:
        columns = spaces.to_indices(seat.action_space, checked.actions) + spaces.starts(counts)
        legal = np.take_along_axis(asked.mask, columns, axis=1).all(1)
        if not legal.all():
            raise BadInput(f"actions: expected one that the mask allows, not {checked.actions[~legal][0]}")
    if given.probabilities is not None and counts:
        shares = checked.probabilities = array(
            "probabilities", given.probabilities, (rows, sum(counts)), "f4"
        )
        if shares.min() < 0 or abs(np.add.reduceat(shares, spaces.starts(counts), axis=1) - 1).max() > 0.01:
            raise BadInput("probabilities: expected shares that sum to 1 for each part of an action")
    if given.values is not None:
        checked.values = array("values", given.values, (rows,), "f4")
    if memory_size:
        checked.memory = memory(given.memory, rows, memory_size)
    return checked


def memory(values: Array | None, rows: int, size: int) -> Array:
    return array("memory", np.zeros(0) if values is None else values, (rows, size), "f4")


def frame(seats: tuple[Seat, ...], given: Frame, rows: int) -> Frame:
    table = (rows, len(seats))
    return Frame(
        views(seats, given.views, (rows,)),
        array("active", given.active, table, bool),
        array("rewards", given.rewards, table, "f4"),
        array("terminated", given.terminated, table, bool),
        given.metrics,
        given.states,
        given.pictures,
    )


def experience(seats: tuple[Seat, ...], index: int, given: Experience) -> Experience:
    steps, episodes = lead = leading(given.rewards, 2)
    partners = seats[:index] + seats[index + 1 :]
    return Experience(
        views(seats, given.views, (steps + 1, episodes)),
        actions(seats, given.actions, lead),
        array("active", given.active, (steps + 1, episodes, len(seats)), bool),
        array("rewards", given.rewards, lead, "f4"),
        array("terminated", given.terminated, lead, bool),
        given.next_actions and actions(partners, given.next_actions, (episodes,)),
        None if given.memory is None else memory(given.memory, episodes, leading(given.memory, 2)[1]),
    )


def history(seats: tuple[Seat, ...], given: History) -> History:
    """It may have no step, and only a first frame."""
    frames, episodes = leading(given.active, 2)
    table = (frames - 1, episodes, len(seats))
    return History(
        views(seats, given.views, (frames, episodes)),
        actions(seats, given.actions, table[:2]),
        array("active", given.active, (frames, *table[1:]), bool),
        array("rewards", given.rewards, table, "f4"),
        array("terminated", given.terminated, table, bool),
    )
