"""The shared decoder against the same mathematics in numpy."""

import numpy as np
import pytest

from cosyvoice_lite.export.graphs.decoder import DecoderShape, decoder, last_position
from cosyvoice_lite.export.graphs.graph import GraphFile
from cosyvoice_lite.export.graphs.layers import FP32, Weights
from cosyvoice_lite.export.graphs.precision import ROWS_FALLBACKS
from cosyvoice_lite.export.graphs.tables import write_table
from cosyvoice_lite.runtime.errors import Damaged
from cosyvoice_lite.runtime.inference.decoder import Decoder
from cosyvoice_lite.runtime.inference.kv_cache import KeyValueCache
from cosyvoice_lite.runtime.inference.sessions import Sessions
from cosyvoice_lite.runtime.inference.tables import Table

WIDTH, HIDDEN, LAYERS = 192, 256, 2
SHAPE = DecoderShape(heads=4, key_heads=2, head_size=32, rotary_base=1e6, epsilon=1e-6, positions=700)


def normal(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def tensors(head_norms):
    """With head norms or with biases, as the two generations of Qwen have."""
    layer = {
        **{f"{name}_layernorm.weight": (WIDTH,) for name in ("input", "post_attention")},
        **{f"mlp.{name}_proj.weight": (HIDDEN, WIDTH) for name in ("gate", "up")},
        "mlp.down_proj.weight": (WIDTH, HIDDEN),
        "self_attn.o_proj.weight": (WIDTH, 128),
    }
    for name, outputs in {"q": 128, "k": 64, "v": 64}.items():
        layer[f"self_attn.{name}_proj.weight"] = (outputs, WIDTH)
        layer |= {} if head_norms else {f"self_attn.{name}_proj.bias": (outputs,)}
    layer |= {f"self_attn.{name}_norm.weight": (32,) for name in "qk" if head_norms}
    shapes = {f"layers.{n}.{key}": shape for n in range(LAYERS) for key, shape in layer.items()}
    return {
        key: normal(seed, *shape) / shape[-1] ** 0.5 + ("norm" in key)
        for seed, (key, shape) in enumerate((shapes | {"norm.weight": (WIDTH,)}).items())
    }


def expected(x, w):
    def norm(x, w):
        return w.weight * x / np.sqrt(np.mean(x**2, axis=-1, keepdims=True) + SHAPE.epsilon)

    def linear(x, w):
        return x @ w.weight.T + (0 if w.bias is None else w.bias)

    def heads(x, w, name):
        y = linear(x, w / f"{name}_proj").reshape(len(x), -1, 32).swapaxes(0, 1)
        y = norm(y, w / f"{name}_norm") if w.has(f"{name}_norm") else y
        if name != "v":
            angles = np.outer(np.arange(len(x)), SHAPE.rotary_base ** (-np.arange(16) / 16))
            turned = (y[..., :16] + 1j * y[..., 16:]) * np.exp(1j * angles)
            y = np.concatenate([turned.real, turned.imag], axis=-1)
        return y.repeat(SHAPE.heads // len(y), axis=0)

    for layer in (w / "layers").numbered():
        q, k, v = (heads(norm(x, layer / "input_layernorm"), layer / "self_attn", name) for name in "qkv")
        odds = np.tril(np.exp(q @ k.swapaxes(1, 2) / 32**0.5))
        mixed = (odds / odds.sum(axis=-1, keepdims=True) @ v).swapaxes(0, 1).reshape(len(x), -1)
        x = x + linear(mixed, layer / "self_attn.o_proj")
        y = norm(x, layer / "post_attention_layernorm")
        gate = linear(y, layer / "mlp.gate_proj")
        x = x + linear(gate / (1 + np.exp(-gate)) * linear(y, layer / "mlp.up_proj"), layer / "mlp.down_proj")
    return norm(x, w / "norm")


def built(folder, w, rows=3):
    with GraphFile(folder / "lm.onnx") as graph:
        x = graph.input("inputs", np.float32, "batch", "new", WIDTH)
        graph.output("hidden", last_position(decoder(x, w, SHAPE)))
    cache = KeyValueCache(SHAPE.cache_shape(w), rows)
    cache.lengths = [0] * rows
    return Decoder(Sessions(folder, 2), "lm", cache, {"hidden": WIDTH})


@pytest.mark.parametrize("head_norms", [False, True])
def test_it_computes_the_stack_while_its_cache_grows(tmp_path, head_norms):
    w, x = Weights(tensors(head_norms), FP32), normal(0, 515, WIDTH)
    model = built(tmp_path, w)
    ours = [*model.prefill(x[:510], 1), *(model.run(each[None, None], 1)[0][0] for each in x[510:])]
    np.testing.assert_allclose(ours, expected(x, w)[509:], atol=2e-4)


def test_empty_rows_read_several_positions_together(tmp_path):
    w, x = Weights(tensors(True), FP32), normal(0, 3, 2, WIDTH)
    model = built(tmp_path, w)
    for _ in range(2):
        model.cache.lengths = [0, 0, 0]
        np.testing.assert_allclose(model.run(x)[0], [expected(each, w)[-1] for each in x], atol=2e-4)


@pytest.mark.parametrize("precision", ROWS_FALLBACKS, ids=lambda precision: precision.name)
def test_a_sequence_comes_out_the_same_alone_and_in_a_batch(tmp_path, precision):
    model, x = built(tmp_path, Weights(tensors(False), precision)), normal(1, 3, 300, WIDTH)
    for row, length in enumerate([7, 290, 40]):
        model.prefill(x[row, :length], row)
    before = list(model.cache.lengths)
    (together,) = model.run(x[:, -1:])
    model.cache.lengths = before
    for row in range(3):
        np.testing.assert_array_equal(model.run(x[row : row + 1, -1:], row)[0][0], together[row])


def test_a_row_goes_on_from_a_copy_of_another(tmp_path):
    model, x = built(tmp_path, Weights(tensors(False), FP32)), normal(2, 20, WIDTH)
    model.prefill(x[:12], 0)
    model.cache.restore(2, model.cache.copy_of(0))
    np.testing.assert_array_equal(model.prefill(x[12:], 2), model.prefill(x[12:], 0))


@pytest.mark.parametrize(("stored", "error"), [("float32", 0), ("float16", 2e-3), ("int8", 2e-2)])
def test_a_table_gives_back_its_rows(tmp_path, stored, error):
    rows, path = normal(3, 50, 24), tmp_path / "table.npy"
    write_table(path, np.array_split(rows, 3), rows.shape, stored)
    found = Table(path)[[[49], [0]]]
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, rows[[[49], [0]]], rtol=0, atol=error)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(Damaged, match=r"table\.npy"):
        Table(path)
