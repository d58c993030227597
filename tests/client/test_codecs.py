import subprocess
import sys

import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from marlwire import spec_codec, tensors
from marlwire.errors import BadInput
from marlwire.meter import Key, Meter, decode
from marlwire.v1 import game_pb2
from marlwire.v1.tensor_pb2 import D_TYPE_INT16, Tensor

DTYPES = (
    arrays.boolean_dtypes()
    | arrays.integer_dtypes()
    | arrays.unsigned_integer_dtypes()
    | arrays.floating_dtypes()
)
seeded = settings(derandomize=True, database=None, deadline=None)


@seeded
@given(arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0)))
def test_tensors_round_trip(array):
    back = tensors.decode(Tensor.FromString(tensors.encode(array.T).SerializeToString()))
    np.testing.assert_array_equal(back, array.T)
    assert (back.shape, back.dtype.name) == (array.T.shape, array.dtype.name)


def test_tensors_are_little_endian():
    assert tensors.encode(np.array([258], ">i2")) == Tensor(dtype=D_TYPE_INT16, shape=[1], data=b"\x02\x01")


@seeded
@given(
    st.integers(0, 14), st.lists(st.sampled_from([0, 1, 2, 2**32 - 1]), max_size=20), st.binary(max_size=8)
)
def test_any_tensor_decodes_or_is_bad_input(dtype, shape, data):
    try:
        assert tensors.decode(Tensor(dtype=dtype, shape=shape, data=data)).nbytes == len(data)
    except BadInput as error:
        assert "tensor" in str(error)


def test_nested_spaces_round_trip_in_their_own_order():
    pair = Tuple((Discrete(3, start=-1), Box(np.float32([0, -np.inf]), np.float32([1, 5]))))
    parts = [("z", MultiBinary((2, 3))), ("pair", pair), ("dials", MultiDiscrete([[2, 3]], start=[[1, 0]]))]
    space = Dict([*parts, ("image", Box(0, 255, (88, 88, 3), np.uint8)), ("bits", MultiBinary(4))])
    message = spec_codec.encode_space(space)
    back = spec_codec.decode_space(message)
    assert back == space
    assert list(back) == list(space)
    assert message.ByteSize() < 300


@pytest.mark.parametrize(
    "message", [{}, {"discrete": {"count": 0, "dtype": 5}}, {"multi_binary": {"shape": [2**31] * 2}}]
)
def test_a_malformed_space_is_bad_input(message):
    with pytest.raises(BadInput, match="not a valid space"):
        spec_codec.decode_space(game_pb2.Space(**message))


def test_latency_percentiles_survive_the_wire():
    meter, key = Meter(), Key(method="Describe")
    for milliseconds in range(1, 201):
        meter.answered(key, None, 3, 4, milliseconds / 1000)
    account = decode(meter.encode(latency=True))[key]
    assert (account.calls, account.request_bytes, account.response_bytes) == (200, 600, 800)
    assert [account.percentile_ms(p) for p in (0.5, 0.99)] == pytest.approx([100, 198], rel=0.05)


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import marlwire; [getattr(marlwire, name) for name in marlwire.__all__]", ["torch"]),
        ("import marlwire_envs.spread, marlwire_envs.zoo, marlwire_envs.voltage", ["torch", "grpc"]),
        ("import marlwire_services.agent.built_in, marlwire_services.learning.imitation", ["grpc"]),
    ],
)
def test_imports_run_one_way(code, absent):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True
    )
    assert not set(absent) & set(loaded.split())
