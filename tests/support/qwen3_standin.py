#!/usr/bin/env python3
"""Write a stand-in Qwen3-TTS checkpoint: the published files, names and shapes, seeded values.

    qwen3_standin.py tiny|full FOLDER [--kind custom|base|design]

`full` costs the same arithmetic as the trained 0.6B model and makes noise, not speech. Needs numpy only.
"""

import argparse
import itertools
import json
import math
import re
import zlib
from collections import Counter
from pathlib import Path

import numpy as np

DATA = Path(__file__).parents[1] / "data" / "qwen3"
KINDS = {"custom": "custom_voice", "base": "base", "design": "voice_design"}
# What `tiny` changes in standin.json. Like the 1.7B model, its talker is wider than its predictor.
TINY = dict(
    talker=dict(hidden_size=96, intermediate_size=192, num_hidden_layers=3, num_attention_heads=4,
                num_key_value_heads=2, head_dim=32, text_hidden_size=160, text_vocab_size=768),
    predictor=dict(hidden_size=64, intermediate_size=128, num_hidden_layers=2, num_attention_heads=6,
                   num_key_value_heads=2, head_dim=16, layer_types=["full_attention"] * 2),
    speaker=dict(enc_channels=[64, 64, 64, 64, 192], enc_attention_channels=32, enc_se_channels=16),
    decoder=dict(latent_dim=96, codebook_dim=32, vector_quantization_hidden_dimension=32, hidden_size=64,
                 intermediate_size=128, num_hidden_layers=2, num_attention_heads=4, num_key_value_heads=4,
                 head_dim=32, decoder_dim=192),
    encoder=dict(num_filters=8, hidden_size=64, upsample_groups=64, intermediate_size=128,
                 num_hidden_layers=2, num_attention_heads=2, num_key_value_heads=2, head_dim=32,
                 codebook_dim=16, vector_quantization_hidden_dimension=16),
)  # fmt: skip
# Each becomes one token. The last few span a boundary under the wrong splitting pattern, or none.
WORDS = (
    "assistant|user|Hello|The|Speak|This|It|A| the| a| and| of| to| in| is| it| you| that| was| for| on| are"
    "| with| as| they| at| be| this| have| from| one| had| by| word| but| not| what| all| were| we| when| how"
    "| can| said| there| each| which| she| do| their| time| will| about| many| then| would| like| over| quick"
    "| brown| fox| jumps| lazy| dog| voice| slowly| warm| low| world| test| café|你好|今天|天气|我们|很好"
    "|语气|，|。|！|です|'s|'t|'ll|...|.\n|\n\n|  | iPhone|20|26"
)
SMALL = 0.03  # the size of the talker's stream: small enough for a wrong epsilon to show
# The first pattern found in a tensor's name gives its gain.
GAINS = {
    r"talker.*(o_proj|down_proj|fc2|projection\.bias)": SMALL,
    r"codec_head|lm_head|asp\.conv": 3.0,
    r"encoder\.encoder\.layers\.0\.conv\.weight": 8.0,
    r"speaker_encoder\.(blocks\.0|fc)|pre_transformer\.input_proj": 0.1,
    r"decoder\.decoder\.6": 0.2,
    r"decoder\.decoder.*conv2": 0.4,
    r"pre_transformer.*layer_scale": 0.1,
    r"layer_scale|gamma": 0.5,
    r"": 1.0,
}


def normal(name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Standard normal values that depend only on the name, on every numpy version."""
    state = np.random.RandomState([zlib.crc32(name.encode()), 0])
    values = np.empty(math.prod(shape), np.float32)
    for block in np.array_split(values, 1 + values.size // 2**22):
        block[:] = state.standard_normal(block.size)
    return values.reshape(shape)


def tensor(name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Values scaled so that every tensor affects the output, and few samples reach the clamp."""
    x = normal(name, shape)
    gain = next(gain for pattern, gain in GAINS.items() if re.search(pattern, name))
    if name.endswith("text_embedding.weight"):
        return x
    if "codec_embedding" in name:
        return SMALL / 2 * x
    if name.endswith("initialized"):
        return np.ones(shape, np.float32)
    if name.endswith("cluster_usage"):
        return np.where(x < -1.5, 0, 1 + x * x)  # some entries unused, to reach the divisor's floor
    if name.endswith("_sum"):
        stem, level = re.fullmatch(r"(.*\.(\d+)\._?codebook)\.\w+", name).groups()
        usage = tensor(f"{stem}.cluster_usage", shape[:1])
        return 0.6 * 0.85 ** int(level) * x * np.maximum(usage, 1e-5)[:, None]
    if name.endswith(("alpha", "beta")):
        return 0.3 * x + name.endswith("beta")  # a stronger snake would magnify rounding errors
    if name.endswith("bias"):
        return 0.1 * gain * x
    if len(shape) == 1:
        return gain * (1 + 0.2 * x)
    if re.search(r"decoder\.decoder\.\d\.block\.1|upsample\.\d\.0", name):  # transposed
        return x * np.float32(1 / (shape[0] * (1 if "upsample" in name else 2.5)) ** 0.5)
    return x * np.float32(gain / math.prod(shape[1:]) ** 0.5)


def save(shapes: dict[str, tuple[int, ...]], dtype: str, path: Path) -> None:
    """Write a safetensors file, one tensor at a time. BF16 is the upper half of F32."""
    plain = dtype == "F32" or "speaker_encoder.fc.bias" in shapes  # the codec and Base have no metadata
    header, end = {} if plain else {"__metadata__": {"format": "pt"}}, 0
    for name, shape in shapes.items():
        start, end = end, end + math.prod(shape) * {"BF16": 2, "F32": 4}[dtype]
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [start, end]}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    with path.open("wb") as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for name, shape in shapes.items():
            values = tensor(name, shape).astype("<f4", copy=False).ravel()
            file.write(np.ascontiguousarray(values.view("<u2")[1::2] if dtype == "BF16" else values))


def vocabulary(size: int) -> tuple[list[str], list[str]]:
    """Tokens and merges learned from WORDS, then filled to `size` with bytes that no UTF-8 text holds."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = [byte for byte in range(256) if byte not in visible]
    letters = {byte: chr(byte) for byte in visible} | {byte: chr(256 + n) for n, byte in enumerate(hidden)}
    words = [[letters[byte] for byte in word.encode()] for word in WORDS.split("|")]
    merges = []
    while counts := Counter(pair for word in words for pair in itertools.pairwise(word)):
        merges.append(max(counts, key=counts.get))
        for word in words:
            for at in range(len(word)):
                if tuple(word[at : at + 2]) == merges[-1]:
                    word[at : at + 2] = ["".join(merges[-1])]
    unused = [letters[byte] for byte in range(245, 256)]
    filler = (
        ("".join(run[:-1]), run[-1]) for n in range(2, 6) for run in itertools.product(unused, repeat=n)
    )
    merges += itertools.islice(filler, size - 256 - len(merges))
    return [*letters.values(), *map("".join, merges)], [*map(" ".join, merges)]


def text_files(size: str, kind: str) -> dict[str, str]:
    files = json.loads((DATA / "standin.json").read_text())
    config, codec = files["config.json"], files["speech_tokenizer/config.json"]
    talker = config["talker_config"]
    config["tts_model_type"] = KINDS[kind]
    if size == "tiny":
        config["tts_model_size"] = "1b7"
        talker |= TINY["talker"]
        talker["rope_scaling"]["mrope_section"] = [6, 5, 5]
        talker["code_predictor_config"] |= TINY["predictor"]
        codec["decoder_config"] |= TINY["decoder"]
        codec["encoder_config"] |= TINY["encoder"]
    if kind != "custom":
        talker["spk_id"] = talker["spk_is_dialect"] = {}
        del talker["codec_language_id"]["beijing_dialect"], talker["codec_language_id"]["sichuan_dialect"]
    if kind == "base":
        speaker = dict(enc_dim=talker["hidden_size"], sample_rate=24000)
        config["speaker_encoder_config"] = speaker | (TINY["speaker"] if size == "tiny" else {})

    tokens, merges = vocabulary(700 if size == "tiny" else 151643)
    config["assistant_token_id"] = tokens.index("assistant")
    for name in ("im_start", "im_end", "tts_bos", "tts_eos", "tts_pad"):
        config[f"{name}_token_id"] += len(tokens) - 151643
    flags = dict.fromkeys(("lstrip", "normalized", "rstrip", "single_word"), False)
    files["tokenizer_config.json"]["added_tokens_decoder"] = {
        len(tokens) + n: dict(content=content, **flags, special=not 14 <= n < 26)
        for n, content in enumerate(files["tokenizer_config.json"]["added_tokens_decoder"])
    }
    ids = {token: n for n, token in enumerate(tokens)}
    return {name: json.dumps(value, indent=2) + "\n" for name, value in files.items()} | {
        "vocab.json": json.dumps(ids, ensure_ascii=False, separators=(",", ":")),
        "merges.txt": "\n".join(merges) + "\n",
    }


def write_checkpoint(size: str, folder: Path, kind: str = "custom") -> None:
    (folder / "speech_tokenizer").mkdir(parents=True, exist_ok=True)
    for name, text in text_files(size, kind).items():
        (folder / name).write_bytes(text.encode())
    rows = [line.split() for line in (DATA / f"layout-{size}.txt").read_text().splitlines()]
    for part, dtype, place in (("model", "BF16", folder), ("codec", "F32", folder / "speech_tokenizer")):
        shapes = {
            name: tuple(map(int, shape.split("x")))
            for owner, name, shape in rows
            if owner == part and (kind == "base" or not name.startswith("speaker_encoder."))
        }
        save(shapes, dtype, place / "model.safetensors")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", choices=("tiny", "full"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kind", choices=KINDS, default="custom")
    args = parser.parse_args()
    write_checkpoint(args.size, args.folder, args.kind)
