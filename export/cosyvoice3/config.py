"""What cosyvoice3.yaml and Qwen2's config.json must say, and what is taken from them."""

from pathlib import Path
from typing import Literal

from ...runtime.engines.cosyvoice3.enrolment import MEL_HOP, MEL_RATE
from ...runtime.engines.cosyvoice3.tokenizer import ADDED
from ..checkpoints.configuration import KIND, ConfigSection, Number, Rules, Size, at
from ..checkpoints.cosyvoice import CONFIGS, CosyVoiceConfig

TITLE = "CosyVoice 3"
CONFIG, QWEN = CONFIGS[TITLE], "CosyVoice-BlankEN"
QWEN_CONFIG = f"{QWEN}/config.json"
POSITIONS = 8192  # a long transcript, a clip of 30 s and as much speech take under half of that
DIT = "flow.decoder.estimator"


class Qwen2(ConfigSection):
    model_type: Literal["qwen2"]
    hidden_act: Literal["silu"] = "silu"
    use_sliding_window: Literal[False] = False
    text_tokens: Size = at("vocab_size")
    width: Size = at("hidden_size")
    heads: Size = at("num_attention_heads")
    key_heads: Size = at("num_key_value_heads")
    feed_forward: Size = at("intermediate_size")
    layers: Size = at("num_hidden_layers")
    rotary_base: Number = at("rope_theta", 1e6)
    epsilon: Number = at("rms_norm_eps", 1e-6)

    @property
    def head_size(self) -> int:
        return self.width // self.heads

    def rules(self) -> Rules:
        last = max(ADDED.values())
        yield "vocab_size", self.text_tokens, self.text_tokens > last, f"more than {last}"


class CheckpointConfig(CosyVoiceConfig):
    sample_rate: Literal[24000]
    llm_kind: Literal["CosyVoice3LM"] = at(f"llm.{KIND}")
    flow_kind: Literal["CausalMaskedDiffWithDiT"] = at(f"flow.{KIND}")
    flow_tokens: Size = at("flow.vocab_size")
    mel_bins: Literal[80] = at("flow.output_size", 80)
    token_rate: Literal[25] = at("flow.input_frame_rate")
    token_frames: Literal[2] = at("flow.token_mel_ratio", 2)
    lookahead: Size = at("flow.pre_lookahead_layer.pre_lookahead_len", 1)
    lookahead_channels: Size = at("flow.pre_lookahead_layer.channels")
    decoder_kind: Literal["CausalConditionalCFM"] = at(f"flow.decoder.{KIND}")
    estimator_kind: Literal["DiT"] = at(f"{DIT}.{KIND}")
    flow_width: Size = at(f"{DIT}.dim")
    flow_heads: Size = at(f"{DIT}.heads", 8)
    flow_head_size: Size = at(f"{DIT}.dim_head", 64)
    flow_expansion: Size = at(f"{DIT}.ff_mult", 4)
    flow_layers: Size = at(f"{DIT}.depth", 8)
    block_frames: Size = at(f"{DIT}.static_chunk_size", 50)

    def rules(self) -> Rules:
        yield from self.vocoder.serves(MEL_RATE, MEL_HOP, causal=True)
        width, block = self.flow_width, self.block_frames
        yield "flow.vocab_size", self.flow_tokens, self.flow_tokens == self.speech_tokens, "speech_token_size"
        yield f"{DIT}.dim", width, width == self.flow_heads * self.flow_head_size, "heads times dim_head"
        yield (
            f"{DIT}.static_chunk_size",
            block,
            not block % self.token_frames,
            "a multiple of token_mel_ratio",
        )


def read_config(folder: Path) -> tuple[CheckpointConfig, Qwen2]:
    return CheckpointConfig.of(folder, TITLE), Qwen2.read(folder / QWEN_CONFIG, TITLE)
