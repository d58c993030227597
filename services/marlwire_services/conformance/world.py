"""The rules that a real game and a world model share, and those of a real game alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import grpc
import numpy as np

from marlwire import checks, codec, spec_codec, tensors
from marlwire.calls import Client
from marlwire.data import Array, Frame
from marlwire.errors import BadInput
from marlwire.spec import GameSpec
from marlwire.v1 import environment_pb2 as pb
from marlwire.v1 import state_pb2, world_model_pb2
from marlwire_services.conformance import rules, samples
from marlwire_services.conformance.rules import PURPOSE, Inapplicable, Rule, refused, require, rule, same
from marlwire_services.conformance.samples import Samples

ROWS = np.arange(5)
SHORT = 3
"""Steps that are enough to tell two batches apart."""
LARGE_BATCH_S = 10.0
"""Some games are costly to copy, so a large batch that would take longer than this is not asked for."""


class WorldClient(Client):
    """Leaves the checking of answers to the rules."""

    services = (
        pb.DESCRIPTOR.services_by_name["EnvironmentService"],
        world_model_pb2.DESCRIPTOR.services_by_name["WorldModelService"],
        state_pb2.DESCRIPTOR.services_by_name["StateService"],
    )


@dataclass
class World:
    """A real game, whose episodes start from seeds."""

    client: WorldClient
    samples: Samples
    opening: pb.OpenRequest
    saves_state: bool = False
    largest: int = 1
    """The most episodes that it has played at once."""

    @property
    def game(self) -> GameSpec:
        return self.samples.game

    @property
    def forks(self) -> bool:
        return self.saves_state

    def start(self, episodes: Array) -> pb.ResetRequest:
        """The same numbers always ask for the same episodes."""
        return pb.ResetRequest(seeds=tensors.encode(episodes.astype(np.uint64) + 2**63))

    async def call(self, method: str, request: Any) -> Any:
        return await self.client.call(method, request, PURPOSE)

    async def frame(self, method: str, request: Any, rows: int) -> Frame:
        response = await self.call(method, request)
        try:
            return checks.frame(self.game.seats, codec.frame(response.frame), rows)
        except BadInput as error:
            raise self.client.wrong(method, error) from None

    async def reset(self, batch: str, episodes: Array = ROWS, **fields: Any) -> Frame:
        request = self.start(episodes)
        request.MergeFrom(pb.ResetRequest(batch=batch, **fields))
        return await self.frame("Reset", request, len(episodes))

    def move(self, batch: str, frame: Frame, seed: int = 0) -> pb.StepRequest:
        request = pb.StepRequest(batch=batch)
        codec.put_all(request.actions, samples.moves(self.game, frame, seed))
        return request

    async def play(self, batch: str, frame: Frame, steps: int = SHORT) -> list[Frame]:
        """The frames that follow `frame`, under random actions that depend on the frames alone."""
        frames = [frame]
        while len(frames) <= steps and (live := int(frames[-1].active.any(1).sum())):
            frames.append(await self.frame("Step", self.move(batch, frames[-1], len(frames)), live))
        return frames[1:]

    async def course(self, steps: int = SHORT) -> list[Array]:
        """All that happens in a few fixed episodes."""
        first = await self.reset("a")
        return contents([first, *await self.play("a", first, steps)])


def contents(frames: Sequence[Frame]) -> list[Array]:
    return [array for f in frames for array in (*seen(f), f.rewards, f.terminated)]


def seen(frame: Frame, rows: Any = slice(None)) -> list[Array]:
    return [frame.active[rows], *(array for view in frame.views for array in view[rows].arrays)]


@rule("answer Open with the seats of this game; if it serves another, give that one as --env")
async def spaces(world: World) -> str:
    served = spec_codec.decode_game((await world.call("Open", world.opening)).game)
    require(served.names == world.game.names, f"it has the seats {served.names}, not {world.game.names}")
    for seat, real in zip(served.seats, world.game.seats, strict=True):
        for field in ("observation_space", "action_space", "masked"):
            has, wanted = getattr(seat, field), getattr(real, field)
            require(has == wanted, f"it gives {seat.name} {field} = {has}, not {wanted}")
    world.saves_state = served.saves_state
    return f"it opens with the game's {len(served.seats)} seats"


@rule("give each seat a view, and active, rewards and terminated, for just the unfinished episodes", "spaces")
async def episodes(world: World) -> str:
    first = await world.reset("a")
    require(first.active.any(1).all(), "it starts an episode with no active seat")
    frames = await world.play("a", first, samples.STEPS)
    for frame in frames:
        require(not (frame.active & frame.terminated).any(), "it keeps a terminated seat active")
    return f"its frames and masks fit the game, through Reset and {len(frames)} of Step"


@rule("take the number of episodes from the request, and keep the row axis for one row", "episodes")
async def batch_sizes(world: World) -> str:
    async def start(rows: int) -> None:
        await world.play("a", await world.reset("a", np.arange(rows)), 1)

    sizes, seconds_per_row = [], 0.0
    for rows in (1, 2, 7, 33, 257):
        if rows <= 7 or rows * seconds_per_row < LARGE_BATCH_S:
            seconds_per_row = await rules.timed(start(rows)) / rows
            sizes.append(rows)
    world.largest = sizes[-1]
    return f"it plays {', '.join(map(str, sizes))} episodes at once"


@rule("draw all of an episode's randomness from the seed that Reset gave it", "episodes")
async def seeds(world: World) -> str:
    first = await world.course()
    await world.play("b", await world.reset("b", ROWS + 1))
    require(same(first, await world.course()), "it played out the same seeds and actions in two ways")
    return "the same seeds and actions give the same episodes"


@rule("when Reset names rows, start only those again, and answer with only those", "episodes")
async def partial_reset(world: World) -> str:
    first, rows = await world.reset("a"), ROWS[1::2]
    await world.reset("a", rows, rows=rows.tolist())
    await world.play("a", first, 1)
    return "some rows start again, and the batch keeps the others"


@rule("forget a batch on Close, and answer NOT_FOUND for a batch that it does not hold", "episodes")
async def close(world: World) -> str:
    frame = await world.reset("a")
    await world.call("Close", pb.CloseRequest(batch="a"))
    await refused(world.call("Step", world.move("a", frame)), "a closed batch", grpc.StatusCode.NOT_FOUND)
    return "a closed batch is NOT_FOUND"


@rule("remember recent stamp.request_id values, and answer a repeat with the first response", "episodes")
async def repeated_requests(world: World) -> str:
    request = world.move("a", await world.reset("a"))
    first = await world.call("Step", request)
    require(first == await rules.repeat(world.client, "Step", request), "it applied a repeated Step twice")
    return "a repeated Step gets the first response"


@rule("keep the run_id and incarnation of Open; answer FAILED_PRECONDITION to others", "episodes")
async def stale_stamps(world: World) -> str:
    return await rules.refuses_strangers(world.client, lambda: world.reset("a"))


@rule("put all that decides an episode's future in Frame.states, or set saves_state false", "seeds")
async def saved_states(world: World) -> str:
    if not world.saves_state:
        raise Inapplicable("it does not claim to save its state")
    frame = await world.reset("a", report_states=True)
    later = (await world.play("a", frame, 1))[0]
    frame = later if later.active.any(1).all() else await world.reset("a", report_states=True)
    if frame.states is None:
        raise rules.Broken("it reports no states")
    request = pb.ResetRequest(batch="b", states=tensors.encode(frame.states))
    restored = await world.frame("Reset", request, len(ROWS))
    require(same(seen(frame), seen(restored)), "it shows a restored episode differently")
    futures = [contents(await world.play(batch, frame)) for batch in "ab"]
    require(same(*futures), "it continues a restored episode differently")
    return "a restored episode goes on as the original does"


@rule("copy the named rows, in that order, into a batch that shares nothing with its source", "seeds")
async def fork(world: World) -> str:
    if not world.forks:
        raise Inapplicable("it does not claim to save its state")
    expected, rows = await world.course(), np.array([3, 0, 0])
    first, copied = await world.reset("a"), await world.reset("c", rows)
    await world.call("Fork", pb.ForkRequest(batch="a", new_batch="b", rows=rows.tolist()))
    copy = contents(await world.play("b", copied))
    after = contents([first, *await world.play("a", first)])
    require(same(expected, after), "it changed the original batch when the copy was played")
    # A model's randomness belongs to the batch, so its copies may go their own way.
    if not world.opening.HasField("game"):
        require(same(copy, contents(await world.play("c", copied))), "it copied other episodes than asked")
    return "a copy plays on, and leaves the original alone"


@rule("raise wire.deadline_s, or answer sooner", "batch sizes")
async def latency(world: World) -> str:
    frames: dict[int, Frame] = {}

    async def advance(rows: int, request: pb.StepRequest) -> None:
        frames[rows] = await world.frame("Step", request, rows)

    async def step(rows: int) -> float:
        if rows not in frames or not frames[rows].active.any(1).all():
            frames[rows] = await world.reset("a", np.arange(rows))
        return await rules.timed(advance(rows, world.move("a", frames[rows])))

    return await rules.timings(step, world.largest)


@rule("check a request's tensors against the game before using them, and answer INVALID_ARGUMENT", "episodes")
async def malformed_input(world: World) -> str:
    frame = await world.reset("a")
    short, few = world.move("a", frame), world.move("a", frame)
    short.actions[0].data = short.actions[0].data[:-1]
    del few.actions[-1]
    finding = await rules.refuses_all(
        world.client,
        {
            "a Reset with nothing to start from": ("Reset", pb.ResetRequest(batch="b")),
            "a tensor that is a byte short": ("Step", short),
            "a Step that leaves out a seat": ("Step", few),
        },
    )
    await world.play("a", frame, 1)
    return finding


SHARED = (spaces, episodes, batch_sizes, seeds, partial_reset, close, repeated_requests, stale_stamps, fork)
RULES: list[Rule[Any]] = [*SHARED, saved_states, latency, malformed_input]
