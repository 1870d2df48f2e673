"""Voices that the official CosyVoice code saved: spk2info.pt, or one of its entries in a file of its own."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import BadInput, NotFound
from ..saved_voices import check_gender, revision
from ..synthesizer import Synthesizer
from ..voices import Arrays, Voice
from . import Made
from .enrol import LONGEST, check_language, choose_model, unless_base

# What every CosyVoice-300M checkpoint has, and other generations of CosyVoice do not.
SPEAKER_SIZE, MEL_BINS, SPEECH_TOKENS, TEXT_TOKENS, TOKEN_RATE = 192, 80, 4096, 51866, 50
OTHER_MODEL = "it was made for another model than CosyVoice-300M"

Entry = Mapping[str, Any]


def import_voice(
    synthesizer: Synthesizer,
    name: str,
    contents: object,
    *,
    speaker: str | None = None,
    language: str | None = None,
    gender: str | None = None,
    model: str | None = None,
) -> Made:
    """`contents` is the file as dicts of arrays. `speaker` says which of its voices, if it has several."""
    entry = _choose_entry(synthesizer, contents, speaker, name)
    flow_speaker = _speaker(entry, "flow_embedding" if "flow_embedding" in entry else "embedding")
    llm_speaker = _speaker(entry, "llm_embedding") if "llm_embedding" in entry else flow_speaker
    arrays: Arrays = {"llm_speaker": llm_speaker, "flow_speaker": flow_speaker}
    if "prompt_speech_feat" in entry:
        target, kind = choose_model(synthesizer, model), "clone"
        arrays |= _prompts(entry)
        warnings = _check_rates(arrays) + unless_base(target)
    else:
        target, kind, warnings = choose_model(synthesizer, model, "sft"), "imported", []
    language, gender = check_language(language, target), check_gender(gender)
    return Made(Voice(target, name, language, gender, kind, revision(arrays), arrays.copy), warnings)


def _is_entry(value: object) -> bool:
    return isinstance(value, Mapping) and any(
        isinstance(value.get(key), np.ndarray) for key in ("embedding", "flow_embedding")
    )


def _choose_entry(synthesizer: Synthesizer, contents: Any, speaker: str | None, name: str) -> Entry:
    if _is_entry(contents):
        return dict(contents)
    listed = contents.items() if isinstance(contents, Mapping) else ()
    entries: dict[str, Entry] = {str(key): value for key, value in listed if _is_entry(value)}
    if not entries:
        raise BadInput("The file holds no voice. The official code saves its voices in spk2info.pt.")
    if (speaker or name) in entries:
        return entries[speaker or name]
    # The official code saves a new voice among its checkpoint's own.
    added = entries.keys() - {voice.name for voice in synthesizer.voices() if voice.kind == "preset"}
    if not speaker and len(candidates := added or entries.keys()) == 1:
        return entries[next(iter(candidates))]
    choices = ", ".join(map(repr, entries))
    if speaker:
        raise NotFound(f"The file has no voice {speaker!r}. It has {choices}.")
    raise BadInput(f"The file has several voices. Say which with --speaker: {choices}.")


def _prompts(entry: Entry) -> Arrays:
    mel = _array(entry, "prompt_speech_feat")
    if mel.ndim != 3 or mel.shape[::2] != (1, MEL_BINS):
        raise _unusable(f"its prompt_speech_feat has the shape {mel.shape}")
    arrays: Arrays = {
        "prompt_mel": np.ascontiguousarray(mel[0].T, np.float32),
        "flow_prompt_tokens": _tokens(entry, "flow_prompt_speech_token", SPEECH_TOKENS),
    }
    # Speech without its words would derail the language model: such a voice is cross-lingual.
    if all(key in entry and _array(entry, key).size for key in ("prompt_text", "llm_prompt_speech_token")):
        arrays["prompt_text_tokens"] = _tokens(entry, "prompt_text", TEXT_TOKENS)
        arrays["llm_prompt_tokens"] = _tokens(entry, "llm_prompt_speech_token", SPEECH_TOKENS)
    return arrays


def _check_rates(arrays: Arrays) -> list[str]:
    """The mel's length against the tokens' tells the rate at which it was taken."""
    seconds = len(arrays["flow_prompt_tokens"]) / TOKEN_RATE
    if not 0 < seconds <= LONGEST:
        raise _unusable(f"its clip is empty, or longer than {LONGEST:g} seconds")
    rate = arrays["prompt_mel"].shape[1] * 256 / seconds
    if not 21_000 < rate < 25_000:
        raise _unusable(OTHER_MODEL)
    warning = (
        "The release of the official code that saved this voice read its clip at 24 kHz, where the model "
        "expects 22,050 Hz. Cloning from the clip itself avoids that."
    )
    return [warning] if rate > 23_000 else []


def _speaker(entry: Entry, key: str) -> NDArray[np.float32]:
    vector = _array(entry, key).astype(np.float32).ravel()
    if len(vector) != SPEAKER_SIZE or not vector.any():
        raise _unusable(f"its {key} is not a speaker vector of {SPEAKER_SIZE} values")
    return vector


def _tokens(entry: Entry, key: str, vocabulary: int) -> NDArray[np.int64]:
    tokens = _array(entry, key).astype(np.int64).ravel()
    if ((tokens < 0) | (tokens >= vocabulary)).any():
        raise _unusable(OTHER_MODEL)
    return tokens


def _array(entry: Entry, key: str) -> NDArray[Any]:
    array = entry.get(key)
    if not isinstance(array, np.ndarray) or not np.isfinite(array).all():
        raise _unusable(f"its {key} is missing, or is not an array of numbers")
    return array


def _unusable(cause: str) -> BadInput:
    return BadInput(f"That voice cannot be imported: {cause}. Clone it from its clip instead.")
