"""The rules for `Act`. None of them changes the agent."""

from dataclasses import dataclass, replace

import grpc
import numpy as np

from marlwire import codec
from marlwire.agent import Query
from marlwire.agent_client import AgentClient
from marlwire.data import Answer, Array, View
from marlwire.errors import CallFailed
from marlwire.v1 import agent_pb2 as pb
from marlwire.v1.tensor_pb2 import D_TYPE_UNSPECIFIED
from marlwire_services.conformance import rules
from marlwire_services.conformance.rules import PURPOSE, Inapplicable, refused, require, rule, same

ROWS = 64
LARGE_ROWS = 2048
LARGE_BYTES = 3 * 2**20
"""Below the 4 MiB that a gRPC server takes by default."""
UNKNOWN_VERSION = 2**31 - 1


@dataclass
class Candidate:
    client: AgentClient
    description: pb.Description
    views: View
    """Real observations of its seat."""

    def query(self, rows: int, seed: int = 1) -> Query:
        """Its masks allow everything, so that an agent which ignores them breaks one rule and not all."""
        view = self.views[np.linspace(0, len(self.views) - 1, rows).astype(int)]
        if view.mask is not None:
            view.mask = np.ones_like(view.mask)
        size = self.description.memory_size
        return Query(view, seed, memory=np.zeros((rows, size), np.float32) if size else None)

    async def ask(self, query: Query, versions: int | list[int] = 0) -> Answer:
        return await self.client.act(query, versions, PURPOSE)

    async def habits(self, version: int = 0) -> list[Array]:
        """Its whole answer to one fixed query, by which to tell whether a policy has changed."""
        answer = await self.ask(replace(self.query(ROWS), details=True), version)
        return [array for array in vars(answer).values() if array is not None]


@rule("answer each row with one finite action inside the seat's action space")
async def spaces(agent: Candidate) -> str:
    for greedy in (False, True):
        try:
            await agent.ask(replace(agent.query(ROWS), greedy=greedy))
        except CallFailed as error:
            # Memory is checked after the actions, and has a rule of its own.
            if not str(error).startswith(str(agent.client.wrong("Act", "memory"))):
                raise
    return f"its actions are in {agent.client.seat.action_space}"


@rule("return the next memory, float32 [rows, memory_size], with every answer", "spaces")
async def memory(agent: Candidate) -> str:
    if not agent.description.memory_size:
        raise Inapplicable("it is not recurrent")
    query = agent.query(ROWS)
    for _ in range(3):
        query.memory = (await agent.ask(query)).memory
    return f"it returns, and takes back, a memory of width {agent.description.memory_size}"


@rule("give probabilities [rows, choices] that sum to 1 and values [rows], or leave them out", "memory")
async def details(agent: Candidate) -> str:
    answer = await agent.ask(replace(agent.query(ROWS), details=True))
    given = [name for name in ("probabilities", "values") if getattr(answer, name) is not None]
    if not given:
        raise Inapplicable("it gives neither probabilities nor values")
    return f"its {' and '.join(given)} are well formed"


@rule("take the number of rows from the observations' first axis, and keep that axis for one row", "memory")
async def batch_sizes(agent: Candidate) -> str:
    one = agent.query(1)
    row_bytes = sum(array.nbytes for array in one.view.arrays) + 4 * agent.description.memory_size
    sizes = sorted({1, 2, 7, 33, min(LARGE_ROWS, agent.client.batch, max(LARGE_BYTES // row_bytes, 1))})
    for rows in sizes:
        await agent.ask(agent.query(rows))
    return f"it answers {', '.join(map(str, sizes))} rows"


@rule("choose only among the actions that a row's mask allows, also when greedy", "memory")
async def masks(agent: Candidate) -> str:
    if agent.views.mask is None or agent.views.mask.all():
        raise Inapplicable("no mask in this game's sample forbids an action")
    view = agent.views[np.resize(np.flatnonzero(~agent.views.mask.all(1)), ROWS)]
    for seed in range(4):
        await agent.ask(replace(agent.query(ROWS, seed), view=view, greedy=seed == 0))
    return "its actions are legal"


@rule(
    "draw all randomness from the request's seed and keep no state between calls, or set honours_seeds false",
    "details",
)
async def seeds(agent: Candidate) -> str:
    if not agent.description.honours_seeds:
        raise Inapplicable("it does not claim to honour seeds, so its runs are marked as not repeatable")
    first = await agent.habits()
    for seed in (2, 3):
        await agent.ask(agent.query(ROWS, seed))
        require(same(first, await agent.habits()), "it gave two answers to one request")
    return "one request always gets one answer"


@rule("start one generator from the request's seed, and draw from it anew for every row", "seeds")
async def independent_rows(agent: Candidate) -> str:
    states, copies = 4, ROWS // 4
    view = agent.query(states).view[np.arange(states).repeat(copies)]
    answers = [await agent.ask(replace(agent.query(ROWS, seed), view=view)) for seed in range(1, 5)]
    actions = np.stack([answer.actions for answer in answers]).reshape(len(answers), states, copies, -1)
    # Equal rows of a matrix product may differ by rounding.
    by_seed = not np.allclose(actions, actions[:1], atol=1e-4)
    by_row = not np.allclose(actions, actions[:, :, :1], atol=1e-4)
    if not (by_seed or by_row):
        raise Inapplicable("it is deterministic")
    require(by_row, "it makes one random draw for all the rows of a call")
    require(by_seed, "it makes the same random draws whatever the seed")
    return "its draws differ between rows and between seeds"


@rule("take `versions` as one for all rows or one per row, and answer NOT_FOUND to one it lacks", "memory")
async def unknown_version(agent: Candidate) -> str:
    query = agent.query(ROWS)
    await agent.ask(query, [0] * ROWS)
    for asked in (UNKNOWN_VERSION, [0] * (ROWS - 1) + [UNKNOWN_VERSION]):
        await refused(agent.ask(query, asked), "a version that it never had", grpc.StatusCode.NOT_FOUND)
    return "it is NOT_FOUND"


@rule("raise wire.deadline_s, or answer sooner", "batch sizes")
async def latency(agent: Candidate) -> str:
    return await rules.timings(lambda rows: rules.timed(agent.ask(agent.query(rows))))


@rule("check each tensor's dtype and length before reading it, and answer INVALID_ARGUMENT", "memory")
async def malformed_input(agent: Candidate) -> str:
    query, short, untyped = agent.query(ROWS), pb.ActRequest(), pb.ActRequest()
    for request in (short, untyped):
        codec.put_view(request.view, query.view)
        codec.put(request, memory=query.memory)
    short.view.leaves[0].data = short.view.leaves[0].data[:-1]
    untyped.view.leaves[0].dtype = D_TYPE_UNSPECIFIED
    finding = await rules.refuses_all(
        agent.client,
        {
            "a request with no observations": ("Act", pb.ActRequest()),
            "a tensor that is a byte short": ("Act", short),
            "a tensor with no dtype": ("Act", untyped),
        },
    )
    await agent.ask(query)
    return finding


ACTING = (spaces, memory, details, batch_sizes, masks, seeds, independent_rows)


async def vet(client: AgentClient, description: pb.Description, views: View) -> None:
    """Raises `CallFailed`, in one line, unless version 0 of a configured agent can play its seat.

    `views` are real observations of that seat. Only `Act` is called, so nothing changes.
    """
    if description.seat not in ("", client.seat.name):
        raise CallFailed(f"{client} is for the seat {description.seat!r}, not {client.seat.name!r}")
    candidate = Candidate(client, description, views)
    for one in ACTING:
        try:
            await one.test(candidate)
        except Inapplicable:
            continue
        except rules.Broken as error:
            raise CallFailed(f"{client} breaks the rule on {one.name}: {error}; {one.fix}") from None
