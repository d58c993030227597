import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from marlwire.data import Lesson, View
from marlwire.errors import BadInput
from marlwire_services import checkpoint, packing
from marlwire_services.checkpoint import Checkpoint

SEEDED = settings(derandomize=True, deadline=None, max_examples=150)
JSON = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False) | st.text(), st.lists, max_leaves=5
)
SAMPLE = Checkpoint({"round": 3, "versions": [3, 3]}, {"agent_0": b"weights" * 9, "hub.runner": b""})


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("checkpoints") / "checkpoint.zip"


@SEEDED
@given(st.dictionaries(st.text(), JSON, max_size=3), st.dictionaries(st.text(), st.binary(), max_size=3))
def test_any_checkpoint_reads_back(path, state, parts):
    checkpoint.write(path, Checkpoint(state, parts))
    assert checkpoint.read(path) == Checkpoint(state, parts)


@SEEDED
@given(st.integers(0, 10_000), st.integers(0, 10_000), st.binary(max_size=4))
def test_a_damaged_checkpoint_is_refused_or_read_as_it_was(path, place, length, noise):
    checkpoint.write(path, SAMPLE)
    data = path.read_bytes()
    place %= len(data)
    path.write_bytes(
        (data[:place] + noise + data[place + len(noise) :])[: len(data) if noise else length % len(data)]
    )
    try:
        assert checkpoint.read(path) == SAMPLE
    except BadInput as error:
        assert "truncated, damaged" in str(error)


def test_another_zip_and_a_later_format_are_named(path):
    for name, text, cause in (
        ("notes.txt", "", "not a marlwire"),
        ("manifest.json", '{"format_version": 2}', "version 2"),
    ):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(name, text)
        with pytest.raises(BadInput, match=cause):
            checkpoint.read(path)


def test_a_state_is_packed_with_its_batches_and_no_other_class():
    lesson = Lesson(View([np.arange(6).reshape(3, 2).T], np.ones((2, 1), bool)), np.zeros((2, 0), np.uint8))
    again = packing.unpack(packing.pack({"held": [(7, lesson)]}))["held"][0][1]
    assert again.view.leaves[0].tolist() == [[0, 2, 4], [1, 3, 5]] and again.view.mask.dtype == bool
    assert (again.actions.shape, again.actions.dtype, again.probabilities) == ((2, 0), np.uint8, None)
    with pytest.raises(BadInput):
        packing.unpack(packing.pack({"@kind": "Popen", "args": "true"}))
