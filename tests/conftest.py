"""Models that many tests share. Treat them as read-only: `models_with` gives a test its own copy."""

import os
import shutil
from functools import partial

import platformdirs
import pytest
from filelock import FileLock
from hypothesis import settings as hypothesis_settings

from cosyvoice_lite.runtime.inference import speed
from cosyvoice_lite.runtime.settings import PREFIX, Settings
from support import standin
from support.cosyvoice3 import cosyvoice3_checkpoint, tiny_cosyvoice3  # noqa: F401
from support.once import once
from support.qwen3 import (  # noqa: F401
    qwen3_checkpoints,
    qwen3_models,
    tiny_qwen3,
    tiny_qwen3_base,
    tiny_qwen3_design,
)

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

DOWNLOADS = platformdirs.user_cache_path("cosyvoice-lite-tests")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("trained"):
        report.outcome, report.longrepr = "failed", f"CI may skip nothing: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def no_user_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(PREFIX)]:
            patch.delenv(name)
        patch.setenv(PREFIX + "DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv(PREFIX + "MODELS", str(tmp_path_factory.mktemp("models")))
        yield


@pytest.fixture(scope="session", autouse=True)
def same_machine_everywhere():
    """Which voice speaks follows the processor's speed and the system's language."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(speed, "measure", lambda cores: 2.0)
        patch.setenv("LANGUAGE", "en")
        yield


@pytest.fixture(scope="session", autouse=True)
def no_spinning():
    """Workers share the cores, and a thread that spins while it waits takes them from the other."""
    import onnxruntime

    class Options(onnxruntime.SessionOptions):
        def __init__(self):
            super().__init__()
            self.add_session_config_entry("session.intra_op.allow_spinning", "0")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(onnxruntime, "SessionOptions", Options)
        yield


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory):
    return once(tmp_path_factory, "checkpoints/checkpoint", partial(standin.write_checkpoint, "tiny"))


@pytest.fixture(scope="session")
def tiny_cosyvoice(tmp_path_factory, tiny_checkpoint):
    """The tiny stand-in's folder, in INT8, named cosyvoice-300m-sft. It makes 0.8 s of noise a token."""
    from cosyvoice_lite.export.install.models import export_model

    export = partial(export_model, tiny_checkpoint, variant="sft", offline=True)
    return once(tmp_path_factory, "tiny/cosyvoice-300m-sft", export)


@pytest.fixture(scope="session")
def tiny_piper(tmp_path_factory):
    """The folder of a generated Piper voice, en_US-tiny-low."""
    from cosyvoice_lite.export.install.models import add_model
    from support.tiny_piper import write_voice

    source = tmp_path_factory.mktemp("piper")
    write_voice(source)
    settings = Settings(models=tmp_path_factory.mktemp("tiny"), offline=True)
    return add_model("en_US-tiny-low", settings, source=source).folder


@pytest.fixture(scope="session")
def real_piper():
    """The folder of en_US-ljspeech-medium, downloaded once for all runs."""
    from cosyvoice_lite.export.install.models import add_model
    from support.piper import published_piper

    folder = DOWNLOADS / "models" / "en_US-ljspeech-medium"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(DOWNLOADS / "piper.lock"):
        if not (folder / "decoder.onnx").exists():
            add_model(folder.name, Settings(models=folder.parent), source=published_piper())
    return folder


@pytest.fixture(scope="session")
def models_with(tmp_path_factory):
    """`models_with(tiny_piper, tiny_cosyvoice)` is a new models directory holding copies of those."""

    def make(*folders):
        models = tmp_path_factory.mktemp("models")
        for folder in folders:
            shutil.copytree(folder, models / folder.name)
        return models

    return make
