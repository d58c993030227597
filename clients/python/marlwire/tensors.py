"""NumPy arrays on the wire."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from marlwire.data import Array
from marlwire.errors import BadInput
from marlwire.v1.tensor_pb2 import DType, Tensor

MAX_AXES = 16
_NAMES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split()  # noqa: SIM905
_DTYPES = {DType.Value(f"D_TYPE_{name.upper()}"): np.dtype(name).newbyteorder("<") for name in _NAMES}
_CODES: dict[np.dtype[Any], Any] = {dtype: code for code, dtype in _DTYPES.items()}


def dtype_code(dtype: DTypeLike) -> Any:
    try:
        return _CODES[np.dtype(dtype).newbyteorder("<")]
    except KeyError:
        raise BadInput(f"a tensor holds booleans, integers or floats, not {dtype}") from None


def numpy_dtype(code: int) -> np.dtype[np.generic]:
    if code not in _DTYPES:
        raise BadInput("a tensor is missing, or its dtype is unset or unknown")
    return _DTYPES[code]


def encode(array: Array, into: Tensor | None = None) -> Tensor:
    """Filling `into`, a field of a larger message, spares a copy."""
    tensor = Tensor() if into is None else into
    tensor.dtype = code = _CODES.get(array.dtype) or dtype_code(array.dtype)
    tensor.shape.extend(array.shape)
    tensor.data = array.astype(_DTYPES[code], copy=False).tobytes()
    return tensor


def decode(tensor: Tensor) -> Array:
    """A read-only array."""
    # Slicing a repeated field is several times faster than iterating over it.
    dtype, shape, data = numpy_dtype(tensor.dtype), tensor.shape[:], tensor.data
    if len(shape) > MAX_AXES or math.prod(filter(None, shape)) >= 2**40:
        raise BadInput(f"a tensor has at most {MAX_AXES} axes and fewer than 2^40 elements")
    needed = math.prod(shape) * dtype.itemsize
    if len(data) != needed:
        raise BadInput(f"a {dtype} tensor of shape {shape} needs {needed} bytes, not {len(data)}")
    if dtype.kind == "b":
        return np.ndarray(shape, np.uint8, data).astype(bool)
    return np.ndarray(shape, dtype, data)
