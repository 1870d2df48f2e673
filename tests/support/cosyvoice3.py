"""Fixtures: the tiny CosyVoice 3 stand-in, exported, and stand-ins for its cloning graphs."""

import tempfile
from functools import partial
from pathlib import Path

import pytest

from support.once import once

from . import cloning, cosyvoice3_standin, standin

TOKEN_GRAPH = cloning.TOKEN_GRAPH.replace(
    "{2}> ()", "{2}> ()\n    four = Constant <value = int64[1] {4}> ()"
).replace("two, two)", "two, four)")


def write_graphs(folder):
    """campplus.onnx and speech_tokenizer_v3.onnx, which gives 25 tokens a second."""
    with tempfile.TemporaryDirectory() as scratch:
        written = cloning.write_graphs(Path(scratch), TOKEN_GRAPH)
        for path in written.iterdir():
            (folder / path.name.replace("v1", "v3")).write_bytes(path.read_bytes())
    return folder


def install_graphs(models):
    """Put the stand-in graphs into a models directory, so that an offline server can clone."""
    from cosyvoice_lite.export.install.models import cloning_graphs
    from cosyvoice_lite.runtime.engines.cosyvoice3.enrolment import GRAPHS
    from cosyvoice_lite.runtime.settings import Settings

    with tempfile.TemporaryDirectory() as source:
        return cloning_graphs(
            GRAPHS, Settings(models=models, offline=True), source=write_graphs(Path(source))
        )


@pytest.fixture(scope="session")
def cosyvoice3_checkpoint(tmp_path_factory):
    """With the seven borrowed speaker vectors and the cloning graphs."""

    def write(folder):
        cosyvoice3_standin.write_checkpoint("tiny", folder)
        speakers = {name: {"embedding": standin.normal(name, (1, 192), 0)} for name in standin.SPEAKERS}
        standin.save(speakers, folder / "spk2info.pt")
        write_graphs(folder)

    return once(tmp_path_factory, "checkpoints/checkpoint3", write)


@pytest.fixture(scope="session")
def tiny_cosyvoice3(tmp_path_factory, cosyvoice3_checkpoint):
    """The model's folder, in INT8, named cosyvoice3. It makes up to 0.8 s of noise a byte of text."""
    from cosyvoice_lite.export.install.models import export_model

    export = partial(export_model, cosyvoice3_checkpoint, offline=True)
    return once(tmp_path_factory, "tiny3/cosyvoice3", export)
