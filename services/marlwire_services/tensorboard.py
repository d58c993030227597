"""Scalars as a TensorBoard event file.

The format is written here because tensorboardX imports torch, which the orchestrator does without.
"""

import math
import struct
import time
from collections.abc import Iterable
from numbers import Real
from pathlib import Path

import numpy as np

from marlwire_services.tables import Row

PREFIX = "events.out.tfevents"
# A protobuf key is 8 * field + wire type. These are of tensorflow.Event, Summary and Summary.Value.
WALL_TIME, STEP, FILE_VERSION, SUMMARY = b"\x09", b"\x10", b"\x1a", b"\x2a"
VALUE, TAG, SIMPLE_VALUE = b"\x0a", b"\x0a", b"\x15"


class Board:
    """Writes in the folder `path`, in place of any events that are there."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self._start()

    def add(self, row: Row) -> None:
        """A row of `progress.csv`: each number is a scalar, and the round is the step."""
        values = b"".join(
            _sized(VALUE, _sized(TAG, name.encode()) + SIMPLE_VALUE + np.array(value, "<f4").tobytes())
            for name, value in row.items()
            if name != "round" and isinstance(value, Real) and not math.isnan(value)
        )
        self._write(STEP + _varint(int(row["round"])) + _sized(SUMMARY, values))

    def rewrite(self, rows: Iterable[Row]) -> None:
        """After a rollback. The file is a new one, since a running TensorBoard never reads a file twice."""
        self.close()
        self._start()
        for row in rows:
            self.add(row)

    def close(self) -> None:
        self._file.close()

    def _start(self) -> None:
        for old in self.path.glob(f"{PREFIX}.*.marlwire"):
            old.unlink()
        self._file = (self.path / f"{PREFIX}.{time.time_ns()}.marlwire").open("xb", buffering=0)
        self._write(_sized(FILE_VERSION, b"brain.Event:2"))

    def _write(self, fields: bytes) -> None:
        event = WALL_TIME + struct.pack("<d", time.time()) + fields
        self._file.write(_checked(struct.pack("<Q", len(event))) + _checked(event))


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _sized(key: bytes, data: bytes) -> bytes:
    return key + _varint(len(data)) + data


def _checked(data: bytes) -> bytes:
    """With TFRecord's masked CRC-32C after it."""
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    crc ^= 0xFFFFFFFF
    return data + struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)
