"""A checkpoint's sizes, ids and settings, from its three JSON files."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...runtime.engines.qwen3.config import POSITIONS, Config
from ...runtime.errors import BadInput
from ..checkpoints.files import check_present
from ..checkpoints.hyperparameters import Section
from ..graphs.decoder import DecoderShape
from .files import CODEC_CONFIG, CONFIG, GENERATION

VARIANTS = {"custom_voice": "custom", "base": "base", "voice_design": "design"}
TEXT_IDS = ("im_start", "im_end", "tts_pad", "tts_bos", "tts_eos")
TAG_IDS = ("pad", "bos", "eos_token", "think", "nothink", "think_bos", "think_eos")


class Stack(NamedTuple):
    width: int
    feed_forward: int
    layers: int
    shape: DecoderShape


class CodecStack(NamedTuple):
    shape: DecoderShape
    window: int  # positions that each one sees, itself among them


class Sampling(NamedTuple):
    temperature: float
    top_k: int
    top_p: float


class Speaker(NamedTuple):
    """The speaker encoder. Each tuple has the first layer's, each block's, and the last layer's."""

    channels: tuple[int, ...]
    kernels: tuple[int, ...]
    dilations: tuple[int, ...]
    parts: int
    squeezed: int
    attention: int


@dataclass(frozen=True)
class Sizes:
    runtime: Config
    talker: Stack
    predictor: Stack
    text_table: tuple[int, int]
    code_sampling: Sampling
    speakers: dict[str, tuple[int, int | None]]  # each one's id, and its dialect's
    speaker_encoder: Speaker | None
    decoder: Section
    encoder: Section


def read_config(folder: Path) -> Sizes:
    top = _read(folder / CONFIG)
    top.require("model_type", "qwen3_tts")
    top.require("tokenizer_type", "qwen3_tts_tokenizer_12hz")
    if not (variant := VARIANTS.get(str(kind := top.get("tts_model_type")))):
        raise top.refusal("tts_model_type", kind, " or ".join(VARIANTS))
    if "quantization" in top.values or "quantization_config" in top.values:
        raise BadInput(f"{folder} is a quantised conversion. Use the original checkpoint.")
    talker, generation, codec = (
        top.section("talker_config"),
        _read(folder / GENERATION),
        _read(folder / CODEC_CONFIG),
    )
    predictor, decoder = talker.section("code_predictor_config"), codec.section("decoder_config")
    codes, size, codebooks = (
        talker.size("vocab_size"),
        predictor.size("vocab_size"),
        talker.size("num_code_groups"),
    )
    text_table = talker.size("text_vocab_size"), talker.size("text_hidden_size")
    decoder.require("num_quantizers", codebooks)
    decoder.require("codebook_size", size)
    stack, listed = read_stack(talker, POSITIONS), talker.section("codec_language_id")
    languages = {name.lower(): _id(listed, name, codes) for name in listed.values}
    runtime = Config(
        variant=variant,
        # The official code drops an instruction for a preset of the smaller model.
        instructed=variant == "design" or (variant == "custom" and top.get("tts_model_size") != "0b6"),
        sample_rate=codec.size("output_sample_rate"),
        frame_samples=math.prod(decoder.sizes("upsample_rates") + decoder.sizes("upsampling_ratios")),
        width=stack.width,
        cache_shape=[stack.layers, stack.shape.key_heads, stack.shape.head_size],
        talker_codes=codes,
        codebook_size=size,
        codebooks=codebooks,
        text_ids={name: _id(top, f"{name}_token_id", text_table[0]) for name in TEXT_IDS},
        tag_ids={name: _id(talker, f"codec_{name}_id", codes) for name in TAG_IDS},
        language_ids=languages,
        **_sampling(generation, "", "do_sample", size)._asdict(),
        repetition_penalty=generation.number("repetition_penalty", 1.05) or 1.0,
        most_frames=generation.size("max_new_tokens", 2048),
    )
    return Sizes(
        runtime,
        stack,
        read_stack(predictor, codebooks),
        text_table,
        _sampling(generation, "subtalker_", "subtalker_dosample", size),
        _speakers(talker, languages, codes) if variant == "custom" else {},
        _speaker_encoder(top.section("speaker_encoder_config")) if variant == "base" else None,
        decoder,
        codec.section("encoder_config"),
    )


def read_stack(given: Section, positions: int = 0, epsilon: str = "rms_norm_eps") -> Stack:
    heads = (given.size(key) for key in ("num_attention_heads", "num_key_value_heads", "head_dim"))
    numbers = given.number("rope_theta", 1e4, most=1e12), given.number(epsilon, 1e-6)
    shape = DecoderShape(next(heads), next(heads), next(heads), *numbers, positions)
    return Stack(
        given.size("hidden_size"), given.size("intermediate_size"), given.size("num_hidden_layers"), shape
    )


def read_codec_stack(given: Section, epsilon: str = "rms_norm_eps") -> CodecStack:
    given.require("num_key_value_heads", given.size("num_attention_heads"))
    return CodecStack(read_stack(given, epsilon=epsilon).shape, given.size("sliding_window"))


def _read(path: Path) -> Section:
    check_present(path)
    try:
        root = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is truncated, or is not JSON ({error}).") from error
    if not isinstance(root, dict):
        raise BadInput(f"{path} is not a Qwen3-TTS configuration.")
    return Section(path, root, root, model="Qwen3-TTS")


def _id(given: Section, key: str, rows: int) -> int:
    if type(value := given.get(key)) is not int or not 0 <= value < rows:
        raise given.refusal(key, value, f"an id below {rows}")
    return value


def _sampling(given: Section, prefix: str, switch: str, size: int) -> Sampling:
    temperature, top_p = (
        given.number(f"{prefix}temperature", 0.9),
        given.number(f"{prefix}top_p", 1.0, most=1),
    )
    if not (given.get(switch, True) and temperature and top_p):
        return Sampling(1.0, 1, 1.0)
    return Sampling(temperature, min(int(given.number(f"{prefix}top_k", 50)) or size, size), top_p)


def _speakers(talker: Section, languages: dict[str, int], codes: int) -> dict[str, tuple[int, int | None]]:
    listed, dialects = talker.section("spk_id"), talker.section("spk_is_dialect", {}).values
    if not listed.values:
        raise BadInput(f"{talker.path} is of a CustomVoice model, but its spk_id names no speaker.")
    return {
        name: (_id(listed, name, codes), languages.get(str(dialects.get(name)))) for name in listed.values
    }


def _speaker_encoder(given: Section) -> Speaker:
    """The defaults are those of the official class."""
    return Speaker(
        given.sizes("enc_channels", [512, 512, 512, 512, 1536]),
        given.sizes("enc_kernel_sizes", [5, 3, 3, 3, 1]),
        given.sizes("enc_dilations", [1, 2, 3, 4, 1]),
        given.size("enc_res2net_scale", 8),
        given.size("enc_se_channels", 128),
        given.size("enc_attention_channels", 128),
    )
