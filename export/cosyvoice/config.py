"""A checkpoint's sizes and constants. The defaults are those of the official classes."""

import math
from dataclasses import dataclass
from pathlib import Path

from ...runtime.errors import BadInput
from ..checkpoints.hyperparameters import KIND, Section, read_hyperparameters

CONFIG = "cosyvoice.yaml"
SUPPORTED = "Only CosyVoice-300M, -300M-SFT, -300M-Instruct and their fine-tunes can be exported."
WHISPER_TOKENS = 51866
MEL_HOP = 256
DILATIONS = [1, 3, 5]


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

    pitch_channels: int
    harmonics: int  # the fundamental included
    sine_amplitude: float
    noise_std: float
    voiced_threshold: float
    vocoder_channels: int
    upsample_rates: tuple[int, ...]
    upsample_kernels: tuple[int, ...]
    resblock_kernels: tuple[int, ...]
    resblock_dilations: tuple[tuple[int, ...], ...]
    source_resblock_kernels: tuple[int, ...]
    source_resblock_dilations: tuple[tuple[int, ...], ...]
    n_fft: int
    fft_hop: int
    leaky_slope: float
    audio_limit: float


def read_config(folder: Path) -> Config:
    for generation in (3, 2):
        if (folder / f"cosyvoice{generation}.yaml").exists():
            raise BadInput(f"{folder} holds a CosyVoice {generation} model. {SUPPORTED}")
    top = read_hyperparameters(folder / CONFIG)
    llm, flow, hift = (top.section(name) for name in ("llm", "flow", "hift"))
    _check_family(folder, llm, flow)
    decoder = flow.section("decoder")
    estimator, solver = decoder.section("estimator"), decoder.section("cfm_params").section("content")
    sampling = llm.section("sampling", {KIND: "ras_sampling"})
    regulator, pitch = flow.section("length_regulator"), hift.section("f0_predictor")
    istft = hift.section("istft_params", {"n_fft": 16, "hop_len": 4})
    config = Config(
        sample_rate=top.size("sample_rate", 22050),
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
        pitch_channels=pitch.size("cond_channels", 512),
        harmonics=hift.size("nb_harmonics", 8) + 1,
        sine_amplitude=hift.number("nsf_alpha", 0.1),
        noise_std=hift.number("nsf_sigma", 0.003),
        voiced_threshold=hift.number("nsf_voiced_threshold", 10),
        vocoder_channels=hift.size("base_channels", 512),
        upsample_rates=hift.sizes("upsample_rates", [8, 8]),
        upsample_kernels=hift.sizes("upsample_kernel_sizes", [16, 16]),
        resblock_kernels=hift.sizes("resblock_kernel_sizes", [3, 7, 11]),
        resblock_dilations=hift.table("resblock_dilation_sizes", [DILATIONS] * 3),
        source_resblock_kernels=hift.sizes("source_resblock_kernel_sizes", [7, 11]),
        source_resblock_dilations=hift.table("source_resblock_dilation_sizes", [DILATIONS] * 2),
        n_fft=istft.size("n_fft"),
        fft_hop=istft.size("hop_len"),
        leaky_slope=hift.number("lrelu_slope", 0.1),
        audio_limit=hift.number("audio_limit", 0.99, most=1),
    )
    for section, kind in [
        (llm, "TransformerLM"),
        (sampling, "ras_sampling"),
        (flow, "MaskedDiffWithXvec"),
        (regulator, "InterpolateRegulator"),
        (decoder, "ConditionalCFM"),
        (estimator, "ConditionalDecoder"),
        (hift, "HiFTGenerator"),
        (pitch, "ConvRNNF0Predictor"),
    ]:
        section.require(KIND, kind)
    top.require("sample_rate", 22050, 22050)
    llm.require("text_token_size", WHISPER_TOKENS)
    flow.require("input_frame_rate", 50, 50)
    regulator.require("groups", 1, 1)
    solver.require("solver", "euler", "euler")
    solver.require("t_scheduler", "cosine")
    estimator.require("act_fn", "gelu", "snake")
    estimator.require("causal", False, False)
    if len(config.estimator_channels) != 2:
        raise estimator.refusal("channels", config.estimator_channels, "two levels")
    _check_vocoder(hift, config)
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
    return stack


def _check_vocoder(hift: Section, config: Config) -> None:
    hift.require("sampling_rate", config.sample_rate, 22050)
    rates = config.upsample_rates
    if len(rates) != 2 or math.prod(rates) * config.fft_hop != MEL_HOP:
        raise hift.refusal("upsample_rates", rates, f"two whose product with hop_len is {MEL_HOP}")
    if config.upsample_kernels != tuple(2 * rate for rate in rates):
        raise hift.refusal("upsample_kernel_sizes", config.upsample_kernels, "twice the upsample_rates")
    for key, values, count in [
        ("resblock_dilation_sizes", config.resblock_dilations, len(config.resblock_kernels)),
        ("source_resblock_kernel_sizes", config.source_resblock_kernels, len(rates)),
        ("source_resblock_dilation_sizes", config.source_resblock_dilations, len(rates)),
    ]:
        if len(values) != count:
            raise hift.refusal(key, values, f"{count} entries")
