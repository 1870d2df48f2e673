"""Taking a Piper voice's decoder out of its graph, so that a sentence can stream."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from onnx import ModelProto

from ...runtime.engines.loudness import gated
from ...runtime.engines.piper import engine
from ...runtime.engines.piper.decoder import GRAPH, WindowedDecoder, features
from ...runtime.inference.sessions import Sessions, make_session
from ..graphs import passes
from ..graphs.matmul import Floats

FIRST_WEIGHT = "dec.conv_pre.weight"
PROBE_FRAMES = 81
FITTING, CHECKING = 12, 5  # sentences
CONSONANTS, VOWELS = "bdfhjklmnpstvwzɡɹʃ", "aeiouæɑɔəɛɪʊ"
RIDGE = 0.1  # of the features' mean square, for each hundred frames
MAX_ERROR = 1.0  # LU, root mean square


def split_decoder(model: ModelProto) -> tuple[ModelProto, ModelProto] | None:
    """What makes the frames, and the decoder from its first activation on. None for another architecture."""
    nodes = model.graph.node
    first = next((place for place, node in enumerate(nodes) if FIRST_WEIGHT in node.input), len(nodes))
    frames = next((node.input[0] for node in nodes[first:] if node.op_type == "LeakyRelu"), None)
    if not frames:
        return None
    samples, *others = (output.name for output in model.graph.output)
    decoder = passes.cut(model, {"frames": frames}, {"samples": samples})
    if len(decoder.graph.input) > 1:
        return None
    return passes.cut(model, {}, {"frames": frames, **{name: name for name in others}}), decoder


def measure(decoder: ModelProto) -> dict[str, Any]:
    """Its `hop` and `reach`, from the samples that a change of one frame changes."""
    sizes = {tensor.name: tensor.dims for tensor in decoder.graph.initializer}
    channels = next(sizes[node.input[1]][0] for node in decoder.graph.node if node.op_type == "ConvTranspose")
    session, middle = make_session(decoder.SerializeToString(), 1), PROBE_FRAMES // 2
    frames = np.zeros((1, channels, PROBE_FRAMES), np.float32)
    (before,) = session.run(None, {"frames": frames})
    frames[0, :, middle] = 100 * np.random.default_rng(0).standard_normal(channels)
    (after,) = session.run(None, {"frames": frames})
    changed = np.flatnonzero((before != after).reshape(PROBE_FRAMES, -1).any(axis=1))
    return {"hop": before.size // PROBE_FRAMES, "reach": int(np.abs(changed - middle).max(initial=0))}


def fit_amplitude(folder: Path, config: dict[str, Any], rate: int) -> list[float]:
    """Weights that foresee a frame's amplitude, if they tell the loudness of other sentences well enough."""
    sessions = Sessions(folder, 0, spread=(GRAPH,))
    decoder = WindowedDecoder(sessions, rate, **config["decoder"])
    spoken = [(frames, decoder.take(frames).powers) for frames in _babble(sessions, config)]
    sessions.unload()
    x = np.concatenate([features(frames) for frames, _ in spoken[:FITTING]], axis=1).astype(np.float64)
    y = (
        np.concatenate([powers for _, powers in spoken[:FITTING]]).reshape(-1, decoder.hop).mean(axis=1)
        ** 0.5
    )
    ridge = np.diag([*[RIDGE * x.var(axis=1).mean() * len(y) / 100] * (len(x) - 1), 0]) + 1e-9 * np.eye(
        len(x)
    )
    weights = np.linalg.solve(x @ x.T + ridge, x @ y)
    weights *= np.linalg.norm(y) / (np.linalg.norm((weights @ x).clip(0)) or 1)  # a fit varies too little
    decoder = replace(decoder, amplitude=[float(f"{each:.4g}") for each in weights])
    errors = [
        gated(decoder.foresee(frames), rate) - gated(powers, rate) for frames, powers in spoken[FITTING:]
    ]
    return list(decoder.amplitude) if np.sqrt(np.mean(np.square(errors))) < MAX_ERROR else []


def _babble(sessions: Sessions, config: dict[str, Any]) -> Iterator[Floats]:
    """The frames of sentences of made-up words, which need no phonemiser and serve any language."""
    random, table, speakers = (
        np.random.default_rng(0),
        config["phoneme_ids"],
        list(config["speakers"].values()),
    )

    def syllable(stress: str) -> str:
        onset, coda = random.choice(list(CONSONANTS), 2)
        return f"{onset}{stress}{random.choice(list(VOWELS))}{coda * (random.random() < 0.4)}"

    for _ in range(FITTING + CHECKING):
        words = [syllable("ˈ") + syllable("") * random.integers(2) for _ in range(random.integers(4, 11))]
        text = engine.START + " ".join(words) + random.choice(list("..?!"))
        ids = [each for symbol in text if symbol in table for each in (*table[symbol], *table[engine.BLANK])]
        speaker = random.choice(speakers) if speakers else None
        inputs = engine.inputs_for(engine.Config(**config), [*ids, *table[engine.END]], speaker, 1, random)
        yield sessions.run(engine.GRAPH, **inputs)[0]
