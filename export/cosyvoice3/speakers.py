"""Which voices of a spk2info.pt are CosyVoice 3's. A speaker vector alone serves every generation."""

from pathlib import Path

from ...runtime.engines.cosyvoice3.enrolment import MEL_BINS, MEL_HOP, MEL_RATE
from ...runtime.engines.cosyvoice3.tokenizer import ADDED, END_OF_PROMPT
from ...runtime.errors import BadInput
from ...runtime.messages import Message
from ...runtime.voices.cloning import LONGEST
from ...runtime.voices.importing import Imported
from ...runtime.voices.voice import Arrays
from ..checkpoints.speakers import VoiceForm, read_voices
from .config import TITLE


def read_speakers(path: Path, speech_tokens: int, speaker_size: int = 192) -> dict[str, Arrays]:
    """Each voice's arrays, as `ClipPrompt` names them."""
    sizes = max(ADDED.values()) + 1, speech_tokens, speaker_size, MEL_BINS
    voices = read_voices(path, VoiceForm(TITLE, "CosyVoice-300M or 2", *sizes, _check_prompt))
    for name, arrays in voices.items():
        del arrays["llm_speaker"]
        if "prompt_text_tokens" not in arrays:
            continue
        words = arrays.pop("prompt_text_tokens")
        if END_OF_PROMPT not in words:
            raise BadInput("voice_of_older_model", name=name, path=path, title=TITLE)
        if (transcript := words[words.tolist().index(END_OF_PROMPT) + 1 :]).size:
            arrays["prompt_text_tokens"] = transcript
        else:
            del arrays["llm_prompt_tokens"]
    return voices


def imported(arrays: Arrays) -> Imported:
    if "prompt_mel" not in arrays:
        return Imported(arrays, "imported", [])
    doubt = Message("generation_unknown", title=TITLE)
    return Imported(arrays, "clone", [] if "prompt_text_tokens" in arrays else [doubt])


def _check_prompt(tokens: int, frames: int) -> None:
    if frames != 2 * tokens:
        raise ValueError("its prompt does not have two frames to a token, so it was saved by CosyVoice-300M")
    if frames * MEL_HOP / MEL_RATE > LONGEST:
        raise ValueError(f"its prompt is longer than {LONGEST:g} seconds")
