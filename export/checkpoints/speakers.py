"""Reads the voices in a spk2info.pt: the published presets, or voices that the official code saved."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...runtime.errors import BadInput
from ...runtime.model import Preset
from ...runtime.voices.voice import Arrays
from .torch_file import Tensor, read_torch_file

MAX_VALUES = 1_000_000  # a 30-second prompt's mel has a fifth of that
LANGUAGES = {"中文": "zh", "英文": "en", "日语": "ja", "粤语": "yue", "韩语": "ko"}  # as voices' names begin
GENDERS = {"女": "female", "男": "male"}  # and end


@dataclass(frozen=True)
class VoiceForm:
    """What a model takes for a voice."""

    title: str  # the model's
    others: str  # the models whose voices are mistaken for its own
    text_tokens: int
    speech_tokens: int
    speaker_size: int
    mel_bins: int
    check_prompt: Callable[[int, int], None]  # raises ValueError unless so many tokens go with so many frames


def read_voices(path: Path, form: VoiceForm) -> dict[str, Arrays]:
    """Each voice's arrays. A file that is one bare voice is named after itself."""
    saved = read_torch_file(path)
    if not isinstance(saved, dict):
        raise BadInput("no_embeddings", path=path)
    if any(isinstance(saved.get(key), Tensor) for key in ("embedding", "flow_embedding")):
        saved = {path.stem: saved}
    speakers = {}
    for name, fields in saved.items():
        try:
            speakers[str(name)] = _arrays(fields, form)
        except ValueError as error:
            raise BadInput("voice_unusable", name=name, path=path, cause=error) from error
    return speakers


def write_presets(speakers: Mapping[str, Arrays], target: Path, languages: Collection[str]) -> list[Preset]:
    """A voice is taken for Chinese unless its name begins with another of the model's `languages`."""
    presets = []
    for number, (name, arrays) in enumerate(speakers.items()):
        file, language = f"voice{number}.npz", LANGUAGES.get(name[:2], "zh")
        np.savez(target / file, **arrays)  # type: ignore[arg-type]
        presets.append(
            Preset(name, language if language in languages else "zh", GENDERS.get(name[-1:]), file)
        )
    return presets


def _arrays(fields: Any, form: VoiceForm) -> Arrays:
    if not isinstance(fields, dict):  # the training recipe's spk2embedding.pt has bare embeddings
        fields = {"embedding": fields}
    arrays = {
        f"{part}_speaker": _speaker(
            fields, key if (key := f"{part}_embedding") in fields else "embedding", form.speaker_size
        )
        for part in ("llm", "flow")
    }
    for name, key, limit in [
        ("prompt_text_tokens", "prompt_text", form.text_tokens),
        ("llm_prompt_tokens", "llm_prompt_speech_token", form.speech_tokens),
        ("flow_prompt_tokens", "flow_prompt_speech_token", form.speech_tokens),
    ]:
        if key in fields and (tokens := _values(fields, key).reshape(-1)).size:
            if tokens.dtype.kind != "i" or tokens.min() < 0 or tokens.max() >= limit:
                raise ValueError(f"{key} is not {form.title}'s tokens (is it a {form.others} voice?)")
            arrays[name] = tokens
    if "flow_prompt_tokens" in arrays:
        mel = _values(fields, "prompt_speech_feat")
        if mel.ndim < 2 or mel.shape[-1] != form.mel_bins or not mel.size:
            raise ValueError(f"prompt_speech_feat has shape {mel.shape}, not (1, frames, {form.mel_bins})")
        arrays["prompt_mel"] = np.ascontiguousarray(mel.reshape(-1, form.mel_bins).T, np.float32)
        form.check_prompt(arrays["flow_prompt_tokens"].size, arrays["prompt_mel"].shape[1])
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
