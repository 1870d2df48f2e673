"""What a checkpoint's three JSON files must say, and what is taken from them."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import ConfigDict, Field

from ...runtime.engines.qwen3.config import Config
from ...runtime.errors import BadInput
from ..checkpoints.configuration import ConfigSection, Number, Rules, Share, Size, Sizes, at, load
from ..graphs.decoder import DecoderShape
from .files import CODEC_CONFIG, CONFIG, GENERATION

TITLE = "Qwen3-TTS"
VARIANTS = {"custom_voice": "custom", "base": "base", "voice_design": "design"}
TEXT_IDS = ("im_start", "im_end", "tts_pad", "tts_bos", "tts_eos")
TAG_IDS = ("pad", "bos", "eos_token", "think", "nothink", "think_bos", "think_eos")


class Stack(ConfigSection):
    width: Size = at("hidden_size")
    feed_forward: Size = at("intermediate_size")
    layers: Size = at("num_hidden_layers")
    heads: Size = at("num_attention_heads")
    key_heads: Size = at("num_key_value_heads")
    head_size: Size = at("head_dim")
    rotary_base: Number = at("rope_theta", 1e4)
    epsilon: Number = at("rms_norm_eps", 1e-6)

    def shape(self, positions: int = 0) -> DecoderShape:
        return DecoderShape(
            self.heads, self.key_heads, self.head_size, self.rotary_base, self.epsilon, positions
        )


class CodecStack(Stack):
    window: Size = at("sliding_window")  # positions that each one sees, itself among them
    codebook_dim: Size
    upsampling_ratios: Sizes

    def rules(self) -> Rules:
        yield "num_key_value_heads", self.key_heads, self.key_heads == self.heads, "num_attention_heads"


class CodecDecoder(CodecStack):
    num_quantizers: Size
    latent_dim: Size
    decoder_dim: Size
    upsample_rates: Sizes


class CodecEncoder(CodecStack):
    epsilon: Number = at("norm_eps", 1e-6)
    num_filters: Size


class CodecConfig(ConfigSection):
    output_sample_rate: Size
    decoder: CodecDecoder = at("decoder_config")
    encoder: CodecEncoder = at("encoder_config")


class Sampling(NamedTuple):
    temperature: float
    top_k: int
    top_p: float


class Generation(ConfigSection):
    do_sample: bool = True
    temperature: Number = 0.9
    top_k: Annotated[int, Field(ge=0)] = 50
    top_p: Share = 1.0
    repetition_penalty: Number = 1.05
    max_new_tokens: Size = 2048

    def among(self, size: int) -> Sampling:
        if not (self.do_sample and self.temperature and self.top_p):
            return Sampling(1.0, 1, 1.0)
        return Sampling(self.temperature, min(self.top_k or size, size), self.top_p)


class CodeGeneration(Generation):
    do_sample: bool = at("subtalker_dosample", True)
    temperature: Number = at("subtalker_temperature", 0.9)
    top_k: Annotated[int, Field(ge=0)] = at("subtalker_top_k", 50)
    top_p: Share = at("subtalker_top_p", 1.0)


class Speaker(ConfigSection):
    """The speaker encoder. Each tuple has the first layer's, each block's, and the last layer's."""

    channels: Sizes = at("enc_channels", (512, 512, 512, 512, 1536))
    kernels: Sizes = at("enc_kernel_sizes", (5, 3, 3, 3, 1))
    dilations: Sizes = at("enc_dilations", (1, 2, 3, 4, 1))
    parts: Size = at("enc_res2net_scale", 8)
    squeezed: Size = at("enc_se_channels", 128)
    attention: Size = at("enc_attention_channels", 128)


class TalkerConfig(Stack):
    model_config = ConfigDict(extra="allow")  # the ids of its tags

    codes: Size = at("vocab_size")
    codebooks: Size = at("num_code_groups")
    codebook_size: Size = at("code_predictor_config.vocab_size")
    predictor: Stack = at("code_predictor_config")
    text_vocab_size: Size
    text_hidden_size: Size
    codec_language_id: dict[str, Any]
    spk_id: dict[str, Any] = Field({})
    spk_is_dialect: dict[str, Any] = Field({})

    @property
    def tag_ids(self) -> dict[str, Any]:
        return {name: getattr(self, f"codec_{name}_id", None) for name in TAG_IDS}

    def rules(self) -> Rules:
        yield from _ids("codec_{}_id", self.tag_ids, self.codes)
        yield from _ids("codec_language_id.{}", self.codec_language_id, self.codes)
        yield from _ids("spk_id.{}", self.spk_id, self.codes)


class Top(ConfigSection):
    model_config = ConfigDict(extra="allow")  # the ids of its text's markers

    model_type: Literal["qwen3_tts"]
    tokenizer_type: Literal["qwen3_tts_tokenizer_12hz"]
    tts_model_type: Literal["custom_voice", "base", "voice_design"]
    tts_model_size: str = ""
    talker: TalkerConfig = at("talker_config")
    speaker_encoder: Speaker = at("speaker_encoder_config", Speaker())

    @property
    def text_ids(self) -> dict[str, Any]:
        return {name: getattr(self, f"{name}_token_id", None) for name in TEXT_IDS}

    def rules(self) -> Rules:
        return _ids("{}_token_id", self.text_ids, self.talker.text_vocab_size)


class Configs:
    def __init__(self, folder: Path) -> None:
        top = Top.read(folder / CONFIG, TITLE, given := load(folder / CONFIG))
        if given.keys() & {"quantization", "quantization_config"}:
            raise BadInput("quantised_checkpoint", folder=folder)
        sampling, codec = (
            Generation.read(folder / GENERATION, TITLE),
            CodecConfig.read(folder / CODEC_CONFIG, TITLE),
        )
        talker, variant = top.talker, VARIANTS[top.tts_model_type]
        if (found := codec.decoder.num_quantizers) != talker.codebooks:
            about: dict[str, Any] = {"key": "num_quantizers", "value": found, "wanted": talker.codebooks}
            raise BadInput("config_refused", path=folder / CODEC_CONFIG, title=TITLE, **about)
        if variant == "custom" and not talker.spk_id:
            raise BadInput("no_speaker_ids", path=folder / CONFIG)
        self.talker, self.predictor, self.decoder, self.encoder = (
            talker,
            talker.predictor,
            codec.decoder,
            codec.encoder,
        )
        self.text_table = talker.text_vocab_size, talker.text_hidden_size
        self.code_sampling = CodeGeneration.read(folder / GENERATION, TITLE).among(talker.codebook_size)
        self.speaker_encoder = top.speaker_encoder if variant == "base" else None
        self.runtime = Config(
            variant=variant,
            # The official code drops an instruction for a preset of the smaller model.
            instructed=variant == "design" or (variant == "custom" and top.tts_model_size != "0b6"),
            sample_rate=codec.output_sample_rate,
            frame_samples=math.prod(codec.decoder.upsample_rates + codec.decoder.upsampling_ratios),
            width=talker.width,
            cache_shape=[talker.layers, talker.key_heads, talker.head_size],
            talker_codes=talker.codes,
            codebook_size=talker.codebook_size,
            codebooks=talker.codebooks,
            text_ids=top.text_ids,
            tag_ids=talker.tag_ids,
            language_ids={name.lower(): id for name, id in talker.codec_language_id.items()},
            **sampling.among(talker.codebook_size)._asdict(),
            repetition_penalty=sampling.repetition_penalty or 1.0,
            most_frames=sampling.max_new_tokens,
        )


def _ids(key: str, ids: dict[str, Any], rows: int) -> Rules:
    for name, id in ids.items():
        yield key.format(name), id, type(id) is int and 0 <= id < rows, f"an id below {rows}"
