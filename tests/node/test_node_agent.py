"""The TypeScript library, as `make test` builds it."""

import subprocess

import numpy as np
import pytest

from checking import having, listening, outcomes, spread3_score
from marlwire import codec
from marlwire.agent_client import AgentClient
from marlwire.data import View
from marlwire.v1 import agent_pb2 as pb
from support import ROOT, command, connected, game, synchronous

EXAMPLE = ["node", ROOT / "clients/node/dist/examples/spread.js"]
AGENTS = ["node", ROOT / "tests/node/agents.mjs"]


@pytest.fixture(scope="module")
def example():
    assert EXAMPLE[1].exists(), "run `npm ci && npm run build` in clients/node"
    with listening(*EXAMPLE, "--port", 0) as address:
        yield address


def test_the_example_passes_check_and_refuses_another_game(example):
    result = command("check", example, "--env", "spread3")
    assert (result.returncode, result.stderr) == (0, "")
    assert "'share-out'" in result.stdout and "256 rows: median" in result.stdout
    assert "refuses its seat: it plays spread3" in outcomes(example, "spread5")["describe"].finding


def test_the_example_beats_random_play(example):
    assert spread3_score(example) > -12


def test_masks_seeds_and_memory():
    with listening(*AGENTS, "wanderer") as address:
        found = outcomes(address, game("masked"))
    assert not having("FAIL", found)
    assert having("pass", found) >= {"masks", "memory", "details", "seeds", "independent rows"}
    assert "clearer" not in found["malformed input"].finding


@synchronous
async def test_tensors_of_every_dtype_and_a_large_message():
    async def mirrored(values, details=True):
        request = pb.ActRequest(details=details)
        codec.put_view(request.view, View([values]))
        return codec.answer(await client.call("Act", request, "play"))

    integers = [np.iinfo(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    finite = halves[:0x7C00].astype(np.float64)
    ties = (finite[1:] + finite[:-1]) / 2
    cases = [np.array([[kind.min, 1], [7, kind.max]], kind.dtype) for kind in integers]
    cases += [np.array([True, False]), halves, np.float32([0.1, -3e38, 65519, 65520])]
    cases += [np.stack([ties, np.nextafter(ties, 0), -np.nextafter(ties, np.inf)])]
    with listening(*AGENTS, "mirror") as address, np.errstate(over="ignore", invalid="ignore"):
        async with connected(AgentClient, address, None) as client:
            for values in cases:
                answer = await mirrored(values)
                np.testing.assert_array_equal(answer.actions, values, strict=True)
                np.testing.assert_array_equal(answer.values, values.astype(np.float64), strict=True)
                np.testing.assert_array_equal(answer.memory, values.astype(np.float16), strict=True)
            assert (await mirrored(np.zeros((1, 2**23), np.uint8), details=False)).actions == [2**23]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--host", "0.0.0.0", "--port", "0"], "allow that with 'insecure'"),
        (["--port", "x"], "a port is"),
    ],
)
def test_a_wrong_address_is_one_line(arguments, cause):
    result = subprocess.run([*EXAMPLE, *arguments], capture_output=True, text=True, timeout=60)
    assert result.returncode == 2 and cause in result.stderr and len(result.stderr.splitlines()) == 1
