import math
import struct
import subprocess
import sys

import numpy as np
from tensorboardX.proto.event_pb2 import Event
from tensorboardX.record_writer import masked_crc32c

from marlwire_services.tensorboard import Board


def scalars(folder):
    """By step, as tensorboardX's own messages and checksum read the one file."""
    (file,) = folder.glob("*tfevents*")
    data, events = file.read_bytes(), []
    while data:
        size, check = struct.unpack_from("<QI", data)
        body = data[12 : 12 + size]
        assert check == masked_crc32c(data[:8])
        assert struct.unpack_from("<I", data, 12 + size)[0] == masked_crc32c(body)
        events.append(Event.FromString(body))
        data = data[16 + size :]
    assert events[0].file_version == "brain.Event:2"
    return {event.step: {v.tag: v.simple_value for v in event.summary.value} for event in events[1:]}


def test_rows_are_there_at_once_and_a_rollback_removes_them(tmp_path):
    board, long = Board(tmp_path / "events"), "é" * 100
    board.add({"round": 0, "score": -1.5, "error": math.nan, "solver": "nash", "loss": None})
    board.add({"round": 300, "real_steps": np.int64(7), long: np.float32(0.25)})
    assert scalars(board.path) == {0: {"score": -1.5}, 300: {"real_steps": 7, long: 0.25}}
    board.rewrite([{"round": 0, "score": -1.5}])
    board.add({"round": 1, "score": 2})
    board.close()
    assert scalars(board.path) == {0: {"score": -1.5}, 1: {"score": 2}}


def test_it_imports_nothing_heavy():
    code = "import sys, marlwire_services.tensorboard; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "matplotlib", "pandas", "scipy"} & set(modules)
