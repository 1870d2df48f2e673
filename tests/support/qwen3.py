"""Tiny Qwen3-TTS stand-ins of the three kinds, exported once for a run. Treat them as read-only."""

import json
from functools import partial

import numpy as np
import pytest

from cosyvoice_lite.export.checkpoints.safetensors import Safetensors
from cosyvoice_lite.export.install.models import export_model
from support import qwen3_standin
from support.once import once

NAMES = {"custom": "qwen3-tts-1.7b", "base": "qwen3-tts-0.6b-base", "design": "qwen3-tts-1.7b-design"}
MAX_FRAMES = 20  # a stand-in seldom draws the end token, so this is the length of nearly every sentence


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture(scope="session")
def qwen3_checkpoints(tmp_path_factory):
    """`qwen3_checkpoints(kind)` is a checkpoint's folder."""

    def write(folder):
        qwen3_standin.write_checkpoint("tiny", folder, folder.name)
        edit_json(folder / "generation_config.json", max_new_tokens=MAX_FRAMES)

    return lambda kind: once(tmp_path_factory, f"qwen3-checkpoints/{kind}", write)


@pytest.fixture(scope="session")
def qwen3_models(tmp_path_factory, qwen3_checkpoints):
    """`qwen3_models(kind, precision)` is a model's folder, with a name from the catalogue."""

    def folder(kind, precision="int8"):
        export = partial(export_model, qwen3_checkpoints(kind), precision=precision, offline=True)
        return once(tmp_path_factory, f"qwen3-{precision}/{NAMES[kind]}", export)

    return folder


@pytest.fixture(scope="session")
def tiny_qwen3(qwen3_models):
    return qwen3_models("custom")


@pytest.fixture(scope="session")
def tiny_qwen3_base(qwen3_models):
    return qwen3_models("base")


@pytest.fixture(scope="session")
def tiny_qwen3_design(qwen3_models):
    return qwen3_models("design")


def edit_tensor(path, name, change):
    """Replace a bfloat16 tensor of a file by `change(its values)`."""
    tensor = Safetensors(path).stored[name]
    halves = np.asarray(change(tensor.read()), "<f4").ravel().view("<u2")[1::2]
    with path.open("r+b") as file:
        file.seek(tensor.offset)
        file.write(halves.tobytes())
