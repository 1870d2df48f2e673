"""What cosyvoice.yaml must say, and the sizes and constants that are taken from it."""

from pathlib import Path
from typing import Literal

from ..checkpoints.configuration import KIND, ConfigSection, Rules, Size, Sizes, at
from ..checkpoints.cosyvoice import CONFIGS, CosyVoiceConfig

TITLE = "CosyVoice-300M"
CONFIG = CONFIGS[TITLE]
WHISPER_TOKENS = 51866
SAMPLE_RATE, MEL_HOP = 22050, 256
GROUPS = 8  # of the estimator's norms
HEAD_MULTIPLE = 8  # GroupQueryAttention takes no other sizes
ESTIMATOR = "flow.decoder.estimator"


class Stack(ConfigSection):
    input_size: Size
    width: Size = at("output_size", 256)
    heads: Size = at("attention_heads", 4)
    feed_forward: Size = at("linear_units", 2048)
    layers: Size = at("num_blocks", 6)
    pos_enc_layer_type: Literal["rel_pos_espnet"]
    normalize_before: Literal[True] = True
    use_dynamic_chunk: Literal[False] = False
    static_chunk_size: Literal[0, 1] = 0  # 1 is causal

    def rules(self) -> Rules:
        yield "attention_heads", self.heads, not self.width % self.heads, "a divisor of output_size"
        yield "output_size", self.width, not self.width % 2, "an even number"  # pairs of a sine and a cosine


class Conformer(Stack):
    kind: Literal["ConformerEncoder"] = at(KIND)
    input_layer: Literal["linear"]
    selfattention_layer_type: Literal["rel_selfattn"] = "rel_selfattn"
    activation_type: Literal["swish"] = "swish"
    use_cnn_module: Literal[False]
    macaron_style: Literal[False]


class Transformer(Stack):
    kind: Literal["TransformerEncoder"] = at(KIND)
    input_layer: Literal["linear_legacy"]
    selfattention_layer_type: Literal["rel_selfattn"]
    activation_type: Literal["relu"] = "relu"


class CheckpointConfig(CosyVoiceConfig):
    sample_rate: Literal[22050] = 22050
    llm_kind: Literal["TransformerLM"] = at(f"llm.{KIND}")
    text_tokens: Literal[51866] = at("llm.text_token_size")
    text_encoder: Conformer = at("llm.text_encoder")
    llm: Transformer = at("llm.llm")

    flow_kind: Literal["MaskedDiffWithXvec"] = at(f"flow.{KIND}")
    token_rate: Literal[50] = at("flow.input_frame_rate", 50)
    mel_bins: Size = at("flow.output_size", 80)
    flow_encoder: Conformer = at("flow.encoder")
    regulator_kind: Literal["InterpolateRegulator"] = at(f"flow.length_regulator.{KIND}")
    regulator_groups: Literal[1] = at("flow.length_regulator.groups", 1)
    regulator_ratios: Sizes = at("flow.length_regulator.sampling_ratios")
    decoder_kind: Literal["ConditionalCFM"] = at(f"flow.decoder.{KIND}")
    estimator_kind: Literal["ConditionalDecoder"] = at(f"{ESTIMATOR}.{KIND}")
    estimator_activation: Literal["gelu"] = at(f"{ESTIMATOR}.act_fn")
    estimator_causal: Literal[False] = at(f"{ESTIMATOR}.causal", False)
    estimator_channels: tuple[Size, Size] = at(f"{ESTIMATOR}.channels", (256, 256))
    estimator_heads: Size = at(f"{ESTIMATOR}.num_heads", 4)
    estimator_head_size: Size = at(f"{ESTIMATOR}.attention_head_dim", 64)
    estimator_transformers: Size = at(f"{ESTIMATOR}.n_blocks", 1)  # in each block
    estimator_mid_blocks: Size = at(f"{ESTIMATOR}.num_mid_blocks", 2)

    def rules(self) -> Rules:
        yield from self.vocoder.serves(SAMPLE_RATE, MEL_HOP, causal=False)
        stacks = self.text_encoder, self.llm, self.flow_encoder
        causal = tuple(stack.static_chunk_size for stack in stacks)
        yield (
            "static_chunk_size",
            causal,
            causal == (1, 1, 0),
            "1 in the llm's two stacks, and 0 in the flow's",
        )
        channels, heads = self.estimator_channels, self.llm.heads
        yield f"{ESTIMATOR}.channels", channels, not any(each % GROUPS for each in channels), "multiples of 8"
        whole = not self.llm.width % (HEAD_MULTIPLE * heads)
        yield "llm.llm.attention_heads", heads, whole, f"heads whose size is a multiple of {HEAD_MULTIPLE}"


def read_config(folder: Path) -> CheckpointConfig:
    return CheckpointConfig.of(folder, TITLE)
