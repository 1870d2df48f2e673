import json

import numpy as np
import pytest

from cosyvoice_lite.export.checkpoints.safetensors import Safetensors
from cosyvoice_lite.runtime.errors import BadInput

VALUES = np.array([[1, -2.5], [0.15625, 3e4], [0, -1024]])
ENCODED = {
    "F64": VALUES.astype("<f8").tobytes(),
    "F32": VALUES.astype("<f4").tobytes(),
    "F16": VALUES.astype("<f2").tobytes(),
    "BF16": bytes.fromhex("803f 20c0 203e ea46 0000 80c4"),
}


def file_of(kind, data, **changes):
    about = {"dtype": kind, "shape": [3, 2], "data_offsets": [2, 2 + len(data)]} | changes
    header = json.dumps({"__metadata__": {"format": "pt"}, "x": about}).encode()
    return len(header).to_bytes(8, "little") + header + b"--" + data


@pytest.mark.parametrize("kind", ENCODED)
def test_each_kind_of_float_is_read_whole_or_by_rows(tmp_path, kind):
    (path := tmp_path / "model.safetensors").write_bytes(file_of(kind, ENCODED[kind]))
    tensors = Safetensors(path)
    assert tensors.shapes == {"x": (3, 2)}
    assert tensors["x"].dtype == np.float32
    np.testing.assert_allclose(tensors["x"], VALUES, rtol=2**-8 if kind == "BF16" else 0)
    np.testing.assert_array_equal(tensors.rows("x", 1, 99), tensors["x"][1:])


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git-lfs pointer"),
        (b"<!doctype html><title>Sign in</title>", "not in the safetensors format"),
        (file_of("F32", ENCODED["F32"])[:-1], "truncated"),
        (file_of("F32", ENCODED["F32"])[:30], "truncated"),
        (file_of("F32", ENCODED["F32"], shape=[3, 3]), "not in the safetensors format"),
        (file_of("F32", ENCODED["F32"], shape=[-3, -2]), "not in the safetensors format"),
        (file_of("I32", ENCODED["F32"]), "x holds I32"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, contents, cause):
    (path := tmp_path / "model.safetensors").write_bytes(contents)
    with pytest.raises(BadInput, match=cause):
        Safetensors(path)["x"]
