"""A trained model through the shared decoder, against transformers. Stand-ins have no outliers; this has."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from cosyvoice_lite.export.checkpoints.safetensors import Safetensors
from cosyvoice_lite.export.graphs.decoder import MIN_LOGITS_DB, DecoderShape, decoder
from cosyvoice_lite.export.graphs.graph import GraphFile
from cosyvoice_lite.export.graphs.layers import FP32, Weights, linear
from cosyvoice_lite.export.graphs.precision import ROWS_FALLBACKS, Stage, select_precision
from cosyvoice_lite.runtime.inference.decoder import Decoder
from cosyvoice_lite.runtime.inference.kv_cache import KeyValueCache
from cosyvoice_lite.runtime.inference.sessions import Sessions

pytestmark = pytest.mark.listening

REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROBE = (
    "The train to the coast leaves from platform nine. It stops twice on the way, and on a clear day you can"
    " see the lighthouse long before you arrive. Tickets are cheaper if you buy them the evening before."
)
OTHER_TEXTS = (
    "To make bread you need flour, water, salt and yeast. Mix them, knead the dough until it is smooth, and"
    " leave it in a warm place for an hour or two. When it has doubled in size, shape it into a loaf and let"
    " it rise again. Bake it in a hot oven until the crust is brown and the base sounds hollow when tapped.",
    "A river begins as rain or melting snow in the hills. Small streams join together, and the water cuts a"
    " valley as it runs towards the sea. Where the land is flat the river slows and drops the sand that it"
    " has carried, which is why so many of the oldest farms and cities lie along its banks.",
    "She had not meant to stay so late at the library, but the book was better than she had expected. By the"
    " time she looked up, the windows were dark and the man at the desk was putting on his coat. She"
    " apologised, gathered her things, and walked home through the rain, still thinking about the ending.",
)


@pytest.fixture(scope="module")
def trained():
    from huggingface_hub import snapshot_download
    from transformers import AutoModelForCausalLM, AutoTokenizer

    folder = Path(snapshot_download(REPO, allow_patterns=["*.json", "model.safetensors"]))
    config = SimpleNamespace(**json.loads((folder / "config.json").read_text()))
    heads = config.num_attention_heads
    sizes = heads, config.num_key_value_heads, config.hidden_size // heads
    return SimpleNamespace(
        theirs=AutoModelForCausalLM.from_pretrained(folder).float().requires_grad_(False),
        encode=AutoTokenizer.from_pretrained(folder).encode,
        tensors=Safetensors(folder / "model.safetensors"),
        shape=DecoderShape(*sizes, config.rope_theta, config.rms_norm_eps, positions=512),
        config=config,
    )


def write(trained, folder, w):
    """The logits of every position in one row, so that one run scores a text."""
    with GraphFile(folder / "lm.onnx") as graph:
        x = graph.input("inputs", np.float32, "batch", "new", trained.config.hidden_size)
        logits = linear(decoder(x, w / "model", trained.shape), w / "model.embed_tokens", w.precision.fragile)
        graph.output("logits", logits.reshape(0, -1))


def reader(trained, folder):
    """From tokens to their logits. It starts afresh unless it is given the last call's cache."""
    sessions, table = Sessions(folder, 0, optimise=False), trained.tensors["model.embed_tokens.weight"]

    def read(tokens, cache=None):
        cache = cache or new_cache(trained)
        model = Decoder(sessions, "lm", cache, {"logits": len(tokens) * len(table)})
        return model.prefill(table[tokens], 0)[0].reshape(len(tokens), -1)

    return read


def new_cache(trained):
    cache = KeyValueCache(trained.shape.cache_shape(Weights(trained.tensors, FP32) / "model"), 1)
    cache.lengths.append(0)
    return cache


def perplexity(read, texts):
    import torch

    logits = torch.cat([torch.as_tensor(read(tokens))[:-1] for tokens in texts])
    following = torch.tensor([token for tokens in texts for token in tokens[1:]])
    return torch.nn.functional.cross_entropy(logits, following).exp().item()


def test_float32_gives_the_same_greedy_tokens(trained, tmp_path):
    import torch

    write(trained, tmp_path, Weights(trained.tensors, FP32))
    read, cache = reader(trained, tmp_path), new_cache(trained)
    tokens = new = trained.encode("Once upon a time, in a village by the sea,")
    expected = trained.theirs.generate(torch.tensor([tokens]), max_new_tokens=32, do_sample=False)[0].tolist()
    for _ in range(32):
        new = [int(read(new, cache)[-1].argmax())]
        tokens = tokens + new
    assert tokens == expected


def test_the_precision_that_the_check_picks_keeps_perplexity(trained, tmp_path):
    import torch

    def probe(folder):
        logits = reader(trained, folder)(trained.encode(PROBE))
        return [{"logits": logits - logits.mean(axis=1, keepdims=True)}]

    stage = Stage(
        "decoder",
        lambda *to: write(trained, *to),
        trained.tensors,
        ROWS_FALLBACKS,
        probe,
        {"logits": MIN_LOGITS_DB},
    )
    check, texts = select_precision(stage, tmp_path), [trained.encode(text) for text in OTHER_TEXTS]
    theirs = perplexity(lambda tokens: trained.theirs(torch.tensor([tokens])).logits[0], texts)
    assert check["precision"].startswith("int8")
    assert "int8" in check["fell_short"], "a scale for each row loses to this model's outliers"
    assert perplexity(reader(trained, tmp_path), texts) == pytest.approx(theirs, rel=0.03)
