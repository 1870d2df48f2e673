"""Stand-ins for cloning: small graphs with the published graphs' signatures, and a clip to feed them."""

import io
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import onnx.parser
import soundfile
from onnx import numpy_helper

SPEAKER_WEIGHTS = np.random.RandomState(1).standard_normal((80, 192)).astype(np.float32)
TOKEN_WEIGHTS = np.random.RandomState(2).standard_normal((128, 64)).astype(np.float32)

# The inputs' names are made up, and out of alphabetical order: callers must bind by position.
SPEAKER_GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
speaker (float[1, frames, 80] filterbank) => (float[1, 192] vector) {
    peaks = ReduceMax <axes = [1], keepdims = 0> (filterbank)
    vector = MatMul(peaks, weights)
}
"""
TOKEN_GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
tokenizer (float[1, 128, frames] spectrum, int32[1] length) => (int64[1, count] tokens) {
    zero = Constant <value = int64[1] {0}> ()
    two = Constant <value = int64[1] {2}> ()
    end = Cast <to = 7> (length)
    halved = Slice(spectrum, zero, end, two, two)
    rows = Transpose <perm = [0, 2, 1]> (halved)
    scores = MatMul(rows, weights)
    tokens = ArgMax <axis = 2, keepdims = 0> (scores)
}
"""


def write_graphs(folder, token_graph=TOKEN_GRAPH):
    """campplus.onnx and speech_tokenizer_v1.onnx, which compute `speaker_of` and `tokens_of`."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text, weights in (
        ("campplus", SPEAKER_GRAPH, SPEAKER_WEIGHTS),
        ("speech_tokenizer_v1", token_graph, TOKEN_WEIGHTS),
    ):
        model = onnx.parser.parse_model(text)
        model.graph.initializer.append(numpy_helper.from_array(weights, "weights"))
        onnx.save(model, folder / f"{name}.onnx")
    return folder


def install_graphs(models):
    """Put the stand-in graphs into a models directory, so that an offline server can clone."""
    from cosyvoice_lite.export.install.models import cloning_graphs
    from cosyvoice_lite.runtime.engines.cosyvoice.enrolment import GRAPHS
    from cosyvoice_lite.runtime.settings import Settings

    with tempfile.TemporaryDirectory() as source:
        return cloning_graphs(
            GRAPHS, Settings(models=models, offline=True), source=write_graphs(Path(source))
        )


def as_variant(model, folder, variant):
    """A copy of a CosyVoice stand-in that passes for another checkpoint. The base one has no presets."""
    shutil.copytree(model, folder)
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    manifest["config"]["variant"] = variant
    manifest["voices"] = [] if variant == "base" else manifest["voices"]
    (folder / "manifest.json").write_text(json.dumps(manifest))


def speaker_of(filterbank):
    return filterbank.max(axis=0) @ SPEAKER_WEIGHTS


def tokens_of(log_mel):
    return (log_mel[:, ::2].T @ TOKEN_WEIGHTS).argmax(axis=1)


def hum(seconds=3.0, rate=16000, pitch=140.0):
    """A wavering tone with overtones: the same sound at every rate from 8 kHz."""
    time = np.arange(round(seconds * rate)) / rate
    phase = 2 * np.pi * pitch * (time + 0.01 * np.sin(2 * np.pi * 2 * time))
    tone = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 9))
    return (0.2 * tone * (0.6 + 0.4 * np.sin(2 * np.pi * 1.3 * time))).astype(np.float32)


def wav(samples, rate=16000, subtype="PCM_16"):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format="WAV")
    return file.getvalue()
