"""The graphs of llm.pt: the text encoder, and the language model with its table of positions."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...runtime.engines.cosyvoice.language_model import POSITION_BLOCK
from ..graphs.graph import MICROSOFT, GraphFile, Value
from ..graphs.layers import FP32, Weights, embedding, linear
from ..graphs.matmul import TINY, Floats
from ..graphs.precision import ROTATED
from .encoder import encode, positions, project, stack

TABLE_BITS = 6  # significant
HEADROOM = 1.5  # of the cache, over the largest that the probes put in it; a trained decoder did best there
INT8_CACHE = {"k_quant_type": "PER_CHANNEL", "v_quant_type": "PER_CHANNEL", "kv_cache_bit_width": 8}


def write_text_encoder(folder: Path, w: Weights) -> None:
    with GraphFile(folder / "text_encoder.onnx") as graph:
        x = embedding(graph, graph.input("tokens", np.int64, "tokens"), w / "text_embedding")
        x = encode(x, w / "text_encoder", causal=True)
        graph.output("text", linear(x, w / "text_encoder_affine_layer", w.precision.fragile))


def write_language_model(folder: Path, w: Weights, cache_peaks: Callable[[], Floats]) -> None:
    """`cache_peaks` gives the largest key and value seen in each channel: (2 * layers, heads, size)."""
    _write_decoder(folder, w, cache_peaks() * (HEADROOM / 127) + TINY if w.precision is ROTATED else None)
    _write_positions(folder, w)
    speech = (w / "speech_embedding").weight
    np.savez_compressed(
        folder / "lm_inputs.npz",
        markers=(w / "llm_embedding").weight,
        speech=speech if w.precision is FP32 else _shortened(speech),
        speaker_weight=(w / "spk_embed_affine_layer").weight,
        speaker_bias=(w / "spk_embed_affine_layer")["bias"],
    )


def _shortened(table: Floats) -> NDArray[np.float16]:
    """To about the precision of INT8, which is what reads it next. The zeros that this leaves compress."""
    fraction, exponent = np.frexp(table)
    return np.asarray(np.ldexp(np.rint(np.ldexp(fraction, TABLE_BITS)), exponent - TABLE_BITS), np.float16)


def cache_shape(w: Weights) -> tuple[int, int, int]:
    """Layers, heads and head size."""
    layers = (w / "llm.encoders").numbered()
    heads, size = (layers[0] / "self_attn")["pos_bias_u"].shape
    return len(layers), heads, size


def _write_positions(folder: Path, w: Weights) -> None:
    """Blocks of distances, so that the decoder can be handed the first few without a copy."""
    _, heads, size = cache_shape(w)
    with GraphFile(folder / "lm_positions.onnx") as graph:
        distances = graph.input("distances", np.int64, "distances")
        for number, layer in enumerate((w / "llm.encoders").numbered()):
            p = positions(distances, layer / "self_attn", w.seldom)
            graph.output(
                f"positions{number}", p.reshape(-1, POSITION_BLOCK, heads, size).transpose(0, 2, 3, 1)
            )


def _write_decoder(folder: Path, w: Weights, cache_scales: Floats | None) -> None:
    """New inputs for each sequence of a batch in; the last one's logits out.

    GroupQueryAttention writes into the cache where it lies, and attends over each sequence's own length,
    so that neither padding nor the other sequences can touch its result. With `cache_scales`, the cache is
    in bytes, so each token has a quarter as much of it to read.
    """
    _, heads, size = cache_shape(w)
    dtype, quantised = (np.float32, {}) if cache_scales is None else (np.int8, INT8_CACHE)
    with GraphFile(folder / "lm.onnx") as graph:
        x = graph.input("inputs", np.float32, "batch", "new", (w / "llm_embedding").weight.shape[1])
        past = graph.input("past", np.int64, "batch")
        new = x.size(1)
        total = past.op("ReduceMax") + new
        places = past.reshape(-1, 1, 1, 1) + new.count_up().reshape(-1, 1)
        distance = (places - total.count_up()).op("Abs").op("Expand", [1, heads, 1, 1])
        lengths = [(past + new - 1).cast(np.int32), total.cast(np.int32)]

        def attention(x: Value, w: Weights, number: int) -> Value:
            table = graph.input(f"positions{number}", np.float32, "blocks", heads, size, POSITION_BLOCK)
            names = (f"keys{number}", f"values{number}")
            cache = [graph.input(name, dtype, "batch", heads, "capacity", size) for name in names]
            scales = (
                []
                if cache_scales is None
                else [None, *cache_scales.reshape(-1, 2, 1, heads, 1, size)[number]]
            )
            for_keys, for_positions, keys, values = project(x, w)
            by_block = for_positions.reshape(0, 0, 1, heads, size).transpose(0, 2, 3, 1, 4) @ table
            bias = (
                by_block.transpose(0, 2, 3, 1, 4).reshape(0, 0, 0, -1).op("GatherElements", distance, axis=3)
            )
            mixed, *updated = graph.ops(
                "GroupQueryAttention",
                [for_keys, keys, values, *cache, *lengths, None, None, None, bias, *scales],
                3,
                num_heads=heads,
                kv_num_heads=heads,
                scale=1.0,
                domain=MICROSOFT,
                **quantised,
            )
            for name, value in zip(names, updated, strict=True):
                graph.output(f"new_{name}", value, dtype)
            return mixed

        last = stack(x, w / "llm", attention, language_model=True).op("Gather", -1, axis=1)
        graph.output("logits", linear(last, w / "llm_decoder", w.precision.fragile))
