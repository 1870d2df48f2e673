"""The measurement of this machine: what it runs, and when. How long it takes is for benchmarks."""

import math

import onnx
import pytest

from cosyvoice_lite.runtime.inference import speed
from cosyvoice_lite.runtime.inference.speed import measure
from cosyvoice_lite.runtime.settings import Settings
from cosyvoice_lite.runtime.system import machine

SOURCE = """<ir_version: 8, opset_import: ["": 13]>
g (float[n, k] x, float[k, k] w) => (float[n, k] y) { p = MatMul(x, w) y = Sin(p) }"""


def test_the_probe_is_what_its_comment_says_and_runs():
    assert onnx.printer.to_text(onnx.load_from_string(speed.PROBE)) == onnx.printer.to_text(
        onnx.parser.parse_model(SOURCE)
    )
    assert 0 < measure(1) < math.inf


@pytest.fixture
def after_a_restart(monkeypatch):
    """Each measurement gives the next whole number."""
    results = iter(range(1, 10))
    monkeypatch.setattr(speed, "measure", lambda cores: next(results))

    def slowness(data):
        speed._kept_slowness.cache_clear()
        return speed.slowness(Settings(data=data))

    return slowness


def test_it_is_kept_for_each_processor(after_a_restart, tmp_path, monkeypatch):
    assert [after_a_restart(tmp_path), after_a_restart(tmp_path)] == [1, 1]
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(machine, "processor", lambda: ["aarch64", "0xd0b"])
        assert after_a_restart(tmp_path) == 2
    assert after_a_restart(tmp_path) == 1


@pytest.mark.parametrize("damage", [b"", b"nan", b"-1", b"\xff"])
def test_a_damaged_record_is_measured_again(after_a_restart, tmp_path, damage):
    after_a_restart(tmp_path)
    next((tmp_path / "speed").iterdir()).write_bytes(damage)
    assert [after_a_restart(tmp_path), after_a_restart(tmp_path)] == [2, 2]


def test_it_needs_no_folder_to_write_in(after_a_restart, tmp_path):
    (tmp_path / "speed").write_text("a file")
    assert after_a_restart(tmp_path) == 1
