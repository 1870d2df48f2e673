"""Write a stand-in CosyVoice 3 checkpoint: the published files, names and shapes, seeded values.

    PYTHONPATH=tests python -m support.cosyvoice3_standin tiny|full FOLDER

It costs the same arithmetic as the trained model and makes noise, not speech.
"""

import argparse
import json
import math
import struct
import zipfile
from pathlib import Path

import numpy as np

from . import standin
from .standin import normal

DATA = standin.DATA / "cosyvoice3"
SIZES = {
    "full": dict(lm=896, lm_heads=14, lm_ff=4864, lm_blocks=24, ahead=1024,
                 dit=1024, dit_heads=16, dit_head=64, dit_blocks=22, hift=512, f0=512),
    "tiny": dict(lm=96, lm_heads=6, lm_ff=256, lm_blocks=3, ahead=64,
                 dit=128, dit_heads=4, dit_head=32, dit_blocks=3, hift=64, f0=32),
}  # fmt: skip
# The first entry found in a weight's name scales it.
GAINS = {
    "llm_decoder.": 3.0, "o_proj.": 0.6, "down_proj.": 0.4, "q_proj.": 1.3, "k_proj.": 1.3,
    "to_q.": 1.4, "to_k.": 1.4, "to_out.": 1.5, "time_mlp.": 1.4, "flow.spk_embed": 10.0,
    "classifier.": 300.0, "l_linear.": 3.0, "conv_post.": 0.4, "convs2.": 0.4,
}  # fmt: skip
TIED = {"llm.model.lm_head.weight": "llm.model.model.embed_tokens.weight"}
SPEECH_TOKENS, VOCABULARY = 6561, 151643

Shapes = dict[str, tuple[int, ...]]


def tensor(name: str, shape: tuple[int, ...], seed: int) -> np.ndarray:
    """Values scaled so that every tensor affects the output and little saturates."""
    if name.endswith("inv_freq"):
        return (10000.0 ** (-np.arange(shape[0]) / shape[0])).astype(np.float32)
    x = normal(name, shape, seed)
    if name.endswith("embedding.weight"):
        return x
    if name.endswith("embed_tokens.weight"):
        return x * np.float32(0.03)  # small enough for the norm's epsilon to matter
    if name.endswith("alpha"):
        return np.exp(0.3 * x)
    if name.endswith("classifier.bias"):
        return 0 * x
    if name.endswith("conv_post.bias"):
        return 0.3 * x
    if name.endswith("bias"):
        return 0.1 * x
    if len(shape) == 1:
        return 1 + 0.2 * x
    gain = next((gain for part, gain in GAINS.items() if part in name), 1.0)
    if name.endswith("original0"):
        return gain * np.exp(0.1 * x)
    if name.endswith("classifier.weight"):
        x -= x.mean()  # pitch crosses zero, so some frames are under the voicing threshold
    elif name.endswith("llm_decoder.weight"):
        x[SPEECH_TOKENS:] *= 0.3  # or one of the 200 stop tokens would come up every second
    return x * np.float32(gain / math.prod(shape[1:]) ** 0.5)


def save(part: str, shapes: Shapes, folder: Path, seed: int) -> None:
    """Write float32 tensors, one at a time, in the zip format that torch.load reads."""

    def text(value: str) -> bytes:
        return b"X" + struct.pack("<I", len(value.encode())) + value.encode()

    def ints(*values: int) -> bytes:
        return b"".join(b"J" + struct.pack("<i", value) for value in values)

    keys = {name: str(key) for key, name in enumerate(name for name in shapes if name not in TIED)}
    index = b"\x80\x02}("
    for name, shape in shapes.items():
        strides = (math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        index += text(name) + b"ctorch._utils\n_rebuild_tensor_v2\n((" + text("storage")
        index += b"ctorch\nFloatStorage\n" + text(keys[TIED.get(name, name)]) + text("cpu")
        index += ints(math.prod(shape)) + b"tQ" + ints(0) + b"(" + ints(*shape) + b"t("
        index += ints(*strides) + b"t\x89ccollections\nOrderedDict\n)RtR"
    with zipfile.ZipFile(folder / f"{part}.pt", "w") as archive:
        archive.writestr(f"{part}/data.pkl", index + b"u.")
        for name, key in keys.items():
            values = tensor(f"{part}.{name}", shapes[name], seed)
            archive.writestr(f"{part}/data/{key}", values.astype("<f4", copy=False).tobytes())
        archive.writestr(f"{part}/version", "3\n")


def write_tokenizer(folder: Path) -> None:
    """Every byte, the pieces in standin-merges.txt at their published ids, and filler for the rest."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    pieces = [chr(code) for code in (*printable, *range(256, 512 - len(printable)))]
    pieces += [f"~{number}" for number in range(256, VOCABULARY)]
    merges = []
    for line in (DATA / "standin-merges.txt").read_text("utf-8").splitlines():
        number, *halves = line.split(" ")
        pieces[int(number)] = "".join(halves)
        if len(halves) == 2:  # a piece on its own is one that no merge reaches
            merges.append(" ".join(halves) + "\n")
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    (folder / "vocab.json").write_text(
        json.dumps(vocabulary, ensure_ascii=False, separators=(",", ":")), "utf-8"
    )
    (folder / "merges.txt").write_text("".join(merges), "utf-8")


def write_configs(size: str, folder: Path) -> None:
    sizes = SIZES[size]
    config = dict(
        architectures=["Qwen2ForCausalLM"], model_type="qwen2", torch_dtype="bfloat16", vocab_size=151936,
        hidden_size=sizes["lm"], intermediate_size=sizes["lm_ff"], num_hidden_layers=sizes["lm_blocks"],
        num_attention_heads=sizes["lm_heads"], num_key_value_heads=2, hidden_act="silu", rms_norm_eps=1e-6,
        rope_theta=1e6, max_position_embeddings=32768, tie_word_embeddings=True, use_sliding_window=False,
    )  # fmt: skip
    (folder / "CosyVoice-BlankEN").mkdir(parents=True, exist_ok=True)
    (folder / "CosyVoice-BlankEN/config.json").write_text(json.dumps(config, indent=2))
    (folder / "cosyvoice3.yaml").write_text((DATA / "standin.yaml").read_text().format(**sizes))


def write_checkpoint(size: str, folder: Path, seed: int = 0) -> None:
    write_configs(size, folder)
    write_tokenizer(folder / "CosyVoice-BlankEN")
    layout: dict[str, Shapes] = {}
    for part, name, shape in map(str.split, (DATA / f"layout-{size}.txt").read_text().splitlines()):
        layout.setdefault(part, {})[name] = tuple(map(int, shape.split("x")))
    for part, shapes in layout.items():
        save(part, shapes, folder, seed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=SIZES)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    write_checkpoint(args.size, args.folder)
