"""A checkpoint's sizes and constants. The defaults are those of the official classes."""

from dataclasses import dataclass
from pathlib import Path

from ...runtime.errors import BadInput
from ..checkpoints.hift import Hift, read_hift
from ..checkpoints.hyperparameters import KIND, Section, read_hyperparameters

CONFIG = "cosyvoice.yaml"
SUPPORTED = "It cannot be exported as CosyVoice-300M, -300M-SFT or -300M-Instruct."
WHISPER_TOKENS = 51866
SAMPLE_RATE, MEL_HOP = 22050, 256
GROUPS = 8  # of the estimator's norms
HEAD_MULTIPLE = 8  # GroupQueryAttention takes no other sizes


@dataclass(frozen=True)
class Stack:
    input_size: int
    width: int
    heads: int
    feed_forward: int
    layers: int


@dataclass(frozen=True)
class Config:
    sample_rate: int
    token_rate: int
    text_tokens: int
    speech_tokens: int  # also the index of the end token
    speaker_size: int
    mel_bins: int

    text_encoder: Stack
    llm: Stack
    top_p: float
    top_k: int
    repeat_window: int
    repeat_share: float

    flow_encoder: Stack
    regulator_blocks: int
    estimator_channels: tuple[int, ...]
    estimator_heads: int
    estimator_head_size: int
    estimator_transformers: int  # in each block
    estimator_mid_blocks: int
    guidance: float

    vocoder: Hift


def read_config(folder: Path) -> Config:
    for generation in (3, 2):
        if (folder / f"cosyvoice{generation}.yaml").exists():
            raise BadInput(f"{folder} holds a CosyVoice {generation} model. {SUPPORTED}")
    top = read_hyperparameters(folder / CONFIG, "CosyVoice-300M")
    llm, flow, hift = (top.section(name) for name in ("llm", "flow", "hift"))
    _check_family(folder, llm, flow)
    decoder = flow.section("decoder")
    estimator, solver = decoder.section("estimator"), decoder.section("cfm_params").section("content")
    sampling = llm.section("sampling", {KIND: "ras_sampling"})
    regulator = flow.section("length_regulator")
    top.require("sample_rate", SAMPLE_RATE, SAMPLE_RATE)
    config = Config(
        sample_rate=SAMPLE_RATE,
        token_rate=flow.size("input_frame_rate", 50),
        text_tokens=llm.size("text_token_size"),
        speech_tokens=llm.size("speech_token_size"),
        speaker_size=llm.size("spk_embed_dim", 192),
        mel_bins=flow.size("output_size", 80),
        text_encoder=_stack(llm.section("text_encoder"), conformer=True, causal=True),
        llm=_stack(llm.section("llm"), conformer=False, causal=True),
        top_p=sampling.number("top_p", 0.8, most=1),
        top_k=sampling.size("top_k", 25),
        repeat_window=sampling.size("win_size", 10),
        repeat_share=sampling.number("tau_r", 0.1),
        flow_encoder=_stack(flow.section("encoder"), conformer=True, causal=False),
        regulator_blocks=len(regulator.sizes("sampling_ratios")),
        estimator_channels=estimator.sizes("channels", [256, 256]),
        estimator_heads=estimator.size("num_heads", 4),
        estimator_head_size=estimator.size("attention_head_dim", 64),
        estimator_transformers=estimator.size("n_blocks", 1),
        estimator_mid_blocks=estimator.size("num_mid_blocks", 2),
        guidance=solver.number("inference_cfg_rate", 0.7),
        vocoder=read_hift(hift, SAMPLE_RATE, flow.size("output_size", 80), MEL_HOP),
    )
    for section, kind in [
        (llm, "TransformerLM"),
        (sampling, "ras_sampling"),
        (flow, "MaskedDiffWithXvec"),
        (regulator, "InterpolateRegulator"),
        (decoder, "ConditionalCFM"),
        (estimator, "ConditionalDecoder"),
    ]:
        section.require(KIND, kind)
    llm.require("text_token_size", WHISPER_TOKENS)
    flow.require("input_frame_rate", 50, 50)
    regulator.require("groups", 1, 1)
    solver.require("solver", "euler", "euler")
    solver.require("t_scheduler", "cosine")
    estimator.require("act_fn", "gelu", "snake")
    estimator.require("causal", False, False)
    if len(config.estimator_channels) != 2:
        raise estimator.refusal("channels", config.estimator_channels, "two levels")
    if any(channels % GROUPS for channels in config.estimator_channels):
        raise estimator.refusal("channels", config.estimator_channels, f"multiples of {GROUPS}")
    if config.llm.width % (HEAD_MULTIPLE * config.llm.heads):
        wanted = f"heads whose size is a multiple of {HEAD_MULTIPLE}"
        raise llm.section("llm").refusal("attention_heads", config.llm.heads, wanted)
    return config


def _check_family(folder: Path, llm: Section, flow: Section) -> None:
    kind = llm.get(KIND, "")
    if generation := {"Qwen2LM": 2, "CosyVoice3LM": 3}.get(kind):
        raise BadInput(f"{folder} holds a CosyVoice {generation} model. {SUPPORTED}")
    if flow.get("input_frame_rate", 50) == 25 or llm.get("text_token_size") == 60515:
        raise BadInput(f"{folder} holds the 25 Hz model, which has another tokenizer. {SUPPORTED}")


def _stack(section: Section, *, conformer: bool, causal: bool) -> Stack:
    section.require(KIND, "ConformerEncoder" if conformer else "TransformerEncoder")
    section.require("input_layer", "linear" if conformer else "linear_legacy", "conv2d")
    section.require("pos_enc_layer_type", "rel_pos_espnet", "rel_pos" if conformer else "abs_pos")
    section.require("selfattention_layer_type", "rel_selfattn", "rel_selfattn" if conformer else "selfattn")
    activation = "swish" if conformer else "relu"
    section.require("activation_type", activation, activation)
    section.require("normalize_before", True, True)
    section.require("static_chunk_size", int(causal), 0)
    section.require("use_dynamic_chunk", False, False)
    section.require("use_cnn_module", False, conformer)
    section.require("macaron_style", False, conformer)
    stack = Stack(
        input_size=section.size("input_size"),
        width=section.size("output_size", 256),
        heads=section.size("attention_heads", 4),
        feed_forward=section.size("linear_units", 2048),
        layers=section.size("num_blocks", 6),
    )
    if stack.width % stack.heads:
        raise section.refusal("attention_heads", stack.heads, f"a divisor of output_size, {stack.width}")
    if stack.width % 2:  # positions are pairs of a sine and a cosine
        raise section.refusal("output_size", stack.width, "an even number")
    return stack
