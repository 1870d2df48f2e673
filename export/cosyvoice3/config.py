"""A checkpoint's sizes and constants. The defaults are those of the official classes."""

import json
from dataclasses import dataclass
from pathlib import Path

from ...runtime.engines.cosyvoice3.enrolment import MEL_BINS, MEL_HOP, MEL_RATE
from ...runtime.engines.cosyvoice3.tokenizer import ADDED
from ...runtime.errors import BadInput
from ...runtime.system.encoding import decode_text
from ..checkpoints.files import check_present
from ..checkpoints.hift import Hift, read_hift
from ..checkpoints.hyperparameters import KIND, Section, read_hyperparameters

TITLE = "CosyVoice 3"
CONFIG, QWEN = "cosyvoice3.yaml", "CosyVoice-BlankEN"
QWEN_CONFIG = f"{QWEN}/config.json"
OLDER = {"cosyvoice2.yaml": "CosyVoice 2", "cosyvoice.yaml": "CosyVoice-300M"}
POSITIONS = 8192  # a long transcript, a clip of 30 s and as much speech take under half of that


@dataclass(frozen=True)
class Config:
    text_tokens: int
    speech_tokens: int
    lm_heads: int
    lm_key_heads: int
    lm_head_size: int
    rotary_base: float
    epsilon: float
    lm_width: int
    lm_feed_forward: int
    lm_layers: int
    top_p: float
    top_k: int
    repeat_window: int
    repeat_share: float

    speaker_size: int
    token_rate: int
    token_frames: int
    lookahead: int
    lookahead_channels: int
    flow_width: int
    flow_heads: int
    flow_head_size: int
    flow_feed_forward: int
    flow_layers: int
    block_frames: int
    guidance: float

    vocoder: Hift


def read_config(folder: Path) -> Config:
    for name, title in OLDER.items():
        if (folder / name).exists() and not (folder / CONFIG).exists():
            raise BadInput(f"{folder} holds a {title} model, not {TITLE}.")
    top = read_hyperparameters(folder / CONFIG, TITLE)
    llm, flow = top.section("llm"), top.section("flow")
    if llm.get(KIND, "") == "Qwen2LM":
        raise BadInput(f"{folder} holds a CosyVoice 2 model, which cannot be exported.")
    qwen, sampling = _read_qwen(folder / QWEN_CONFIG), llm.section("sampling", {KIND: "ras_sampling"})
    decoder, ahead = flow.section("decoder"), flow.section("pre_lookahead_layer")
    dit, solver = decoder.section("estimator"), decoder.section("cfm_params").section("content")
    for section, key, wanted, default in [
        (llm, KIND, "CosyVoice3LM", None),
        (sampling, KIND, "ras_sampling", None),
        (flow, KIND, "CausalMaskedDiffWithDiT", None),
        (decoder, KIND, "CausalConditionalCFM", None),
        (dit, KIND, "DiT", None),
        (top, "sample_rate", MEL_RATE, None),
        (llm, "speech_token_size", flow.size("vocab_size"), None),
        (flow, "output_size", MEL_BINS, 80),
        (flow, "input_frame_rate", 25, 50),
        (flow, "token_mel_ratio", 2, 2),
        (solver, "solver", "euler", "euler"),
        (solver, "t_scheduler", "cosine", None),
    ]:
        section.require(key, wanted, default)
    width, heads = qwen.size("hidden_size"), qwen.size("num_attention_heads")
    config = Config(
        text_tokens=qwen.size("vocab_size"),
        speech_tokens=llm.size("speech_token_size"),
        lm_heads=heads,
        lm_key_heads=qwen.size("num_key_value_heads", heads),
        lm_head_size=width // heads,
        rotary_base=qwen.number("rope_theta", 1e6, most=1e12),
        epsilon=qwen.number("rms_norm_eps", 1e-6),
        lm_width=width,
        lm_feed_forward=qwen.size("intermediate_size"),
        lm_layers=qwen.size("num_hidden_layers"),
        top_p=sampling.number("top_p", 0.8, most=1),
        top_k=sampling.size("top_k", 25),
        repeat_window=sampling.size("win_size", 10),
        repeat_share=sampling.number("tau_r", 0.1),
        speaker_size=flow.size("spk_embed_dim", 192),
        token_rate=flow.size("input_frame_rate"),
        token_frames=flow.size("token_mel_ratio", 2),
        lookahead=ahead.size("pre_lookahead_len", 1),
        lookahead_channels=ahead.size("channels"),
        flow_width=dit.size("dim"),
        flow_heads=dit.size("heads", 8),
        flow_head_size=dit.size("dim_head", 64),
        flow_feed_forward=dit.size("dim") * dit.size("ff_mult", 4),
        flow_layers=dit.size("depth", 8),
        block_frames=dit.size("static_chunk_size", 50),
        guidance=solver.number("inference_cfg_rate", 0.7),
        vocoder=read_hift(top.section("hift"), MEL_RATE, MEL_BINS, MEL_HOP, causal=True),
    )
    dit.require("dim", config.flow_heads * config.flow_head_size)
    if config.block_frames % config.token_frames:
        raise dit.refusal("static_chunk_size", config.block_frames, "a multiple of token_mel_ratio")
    if config.text_tokens <= max(ADDED.values()):
        raise qwen.refusal("vocab_size", config.text_tokens, f"more than {max(ADDED.values())}")
    return config


def _read_qwen(path: Path) -> Section:
    check_present(path)
    try:
        root = json.loads(decode_text(path.read_bytes(), str(path)))
    except ValueError as error:
        raise BadInput(f"Cannot read {path} as JSON: {error}") from error
    if not isinstance(root, dict):
        raise BadInput(f"{path} is not a Qwen2 configuration.")
    qwen = Section(path, root, root, model=TITLE)
    qwen.require("model_type", "qwen2")
    qwen.require("hidden_act", "silu", "silu")
    qwen.require("use_sliding_window", False, False)
    return qwen
