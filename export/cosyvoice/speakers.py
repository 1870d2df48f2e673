"""Reads the voices in a spk2info.pt: the published presets, or voices that the official code saved."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...runtime.errors import BadInput
from ...runtime.voices.cloning import LONGEST
from ...runtime.voices.importing import Imported
from ...runtime.voices.voice import Arrays
from ..checkpoints.torch_file import Tensor, read_torch_file
from .config import WHISPER_TOKENS

MAX_VALUES = 1_000_000  # a 30-second prompt's mel has a fifth of that
TOKEN_RATE, HOP = 50, 256


def read_speakers(
    path: Path, speaker_size: int = 192, mel_bins: int = 80, speech_tokens: int = 4096
) -> dict[str, Arrays]:
    """Each voice's arrays, as `Prompt` names them. A file that is one bare voice is named after itself."""
    saved = read_torch_file(path)
    if not isinstance(saved, dict):
        raise BadInput(f"{path} holds no voices: it should map each name to an embedding.")
    if any(isinstance(saved.get(key), Tensor) for key in ("embedding", "flow_embedding")):
        saved = {path.stem: saved}
    speakers = {}
    for name, fields in saved.items():
        try:
            speakers[str(name)] = _arrays(fields, speaker_size, mel_bins, speech_tokens)
        except ValueError as error:
            raise BadInput(f"The voice {name!r:.80} in {path} cannot be used: {error}.") from error
    return speakers


def imported(arrays: Arrays) -> Imported:
    if "prompt_mel" not in arrays:
        return Imported(arrays, "imported", [])
    # The mel's length against the tokens' tells the sample rate at which it was taken.
    seconds = len(arrays["flow_prompt_tokens"]) / TOKEN_RATE
    rate = arrays["prompt_mel"].shape[1] * HOP / seconds
    if seconds > LONGEST or not 21_000 < rate < 25_000:
        raise BadInput("That voice was saved for another model than CosyVoice-300M. Clone it from its clip.")
    warning = (
        "The release of the official code that saved this voice read its clip at 24 kHz, where the model "
        "expects 22,050 Hz. Cloning from the clip itself avoids that."
    )
    return Imported(arrays, "clone", [warning] if rate > 23_000 else [])


def _arrays(fields: Any, speaker_size: int, mel_bins: int, speech_tokens: int) -> Arrays:
    if not isinstance(fields, dict):  # the training recipe's spk2embedding.pt has bare embeddings
        fields = {"embedding": fields}
    arrays = {
        f"{part}_speaker": _speaker(
            fields, key if (key := f"{part}_embedding") in fields else "embedding", speaker_size
        )
        for part in ("llm", "flow")
    }
    for name, key, limit in [
        ("prompt_text_tokens", "prompt_text", WHISPER_TOKENS),
        ("llm_prompt_tokens", "llm_prompt_speech_token", speech_tokens),
        ("flow_prompt_tokens", "flow_prompt_speech_token", speech_tokens),
    ]:
        if key in fields and (tokens := _values(fields, key).reshape(-1)).size:
            if tokens.dtype.kind != "i" or tokens.min() < 0 or tokens.max() >= limit:
                raise ValueError(f"{key} is not CosyVoice-300M's tokens (is it a CosyVoice 2 or 3 voice?)")
            arrays[name] = tokens
    if "flow_prompt_tokens" in arrays:
        mel = _values(fields, "prompt_speech_feat")
        if mel.ndim < 2 or mel.shape[-1] != mel_bins or not mel.size:
            raise ValueError(f"prompt_speech_feat has shape {mel.shape}, not (1, frames, {mel_bins})")
        arrays["prompt_mel"] = np.ascontiguousarray(mel.reshape(-1, mel_bins).T, np.float32)
        # CosyVoice-300M has 1.72 frames to a token, or 1.88 where the official code took 24 kHz.
        frames, tokens_count = arrays["prompt_mel"].shape[1], arrays["flow_prompt_tokens"].size
        if frames == 2 * tokens_count and tokens_count >= 25:
            raise ValueError("its prompt has two frames to a token, so it was saved by CosyVoice 2 or 3")
    if not {"prompt_text_tokens", "llm_prompt_tokens"} <= arrays.keys():  # no transcript: cross-lingual
        arrays.pop("prompt_text_tokens", None)
        arrays.pop("llm_prompt_tokens", None)
    return arrays


def _speaker(fields: Mapping[str, Any], key: str, size: int) -> NDArray[Any]:
    values = _values(fields, key)
    if values.size != size:
        raise ValueError(f"{key} has shape {values.shape}, not (1, {size})")
    if not values.any():
        raise ValueError(f"{key} is all zeros")
    return values.reshape(size).astype(np.float32)


def _values(fields: Mapping[str, Any], key: str) -> NDArray[Any]:
    value = fields.get(key)
    if isinstance(value, Tensor) and math.prod(value.shape) <= MAX_VALUES:
        values = value.read()
    elif isinstance(value, list) and all(isinstance(item, int | float) for item in value):
        values = np.array(value, np.float32)
    else:
        raise ValueError(f"it has no {key}" if value is None else f"{key} is not a small tensor")
    if not np.isfinite(values).all():
        raise ValueError(f"{key} holds NaN or infinite values")
    return values
