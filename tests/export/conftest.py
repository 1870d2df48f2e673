import shutil

import pytest

from cosyvoice_lite.export.install.recipes import Description
from cosyvoice_lite.runtime.model import Preset
from cosyvoice_lite.runtime.settings import Settings
from support.hub import running_hub
from support.manifests import CONFIGS
from support.tiny_piper import write_voice


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    """Every test here has it, so that none can reach a real hub."""
    with running_hub() as hub:
        for name, value in hub.env.items():
            monkeypatch.setenv(name, value)
        yield hub


@pytest.fixture
def settings(tmp_path):
    return Settings(models=tmp_path / "models", data=tmp_path / "data")


@pytest.fixture
def checkpoint(tiny_checkpoint, tmp_path):
    """A copy that the test may spoil."""
    return shutil.copytree(tiny_checkpoint, tmp_path / "checkpoint")


@pytest.fixture
def voice(tmp_path):
    """A folder with the published files of en_US-tiny-low."""
    (folder := tmp_path / "voice").mkdir()
    write_voice(folder)
    return folder


@pytest.fixture
def no_graphs(monkeypatch):
    """Skips writing CosyVoice's graphs, which takes seconds and has tests of its own."""

    def convert(checkpoint, target, precision, variant, progress):
        (target / "graph.onnx").write_text(precision)
        presets = [Preset(name, "zh") for name in checkpoint.speakers]
        return Description(
            "cosyvoice", precision, 22050, ["zh"], presets, CONFIGS["cosyvoice"] | {"variant": variant}
        )

    monkeypatch.setattr("cosyvoice_lite.export.cosyvoice.convert.convert", convert)
    monkeypatch.setattr("cosyvoice_lite.export.install.models.with_levels", lambda described, *_: described)
