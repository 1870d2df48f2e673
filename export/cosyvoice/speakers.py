"""Which voices of a spk2info.pt are CosyVoice-300M's."""

from pathlib import Path

from ...runtime.errors import BadInput
from ...runtime.messages import Message
from ...runtime.voices.cloning import LONGEST
from ...runtime.voices.importing import Imported
from ...runtime.voices.voice import Arrays
from ..checkpoints.speakers import VoiceForm, read_voices
from .config import MEL_HOP, WHISPER_TOKENS

TOKEN_RATE = 50


def read_speakers(
    path: Path, speaker_size: int = 192, mel_bins: int = 80, speech_tokens: int = 4096
) -> dict[str, Arrays]:
    """Each voice's arrays, as `Prompt` names them."""
    sizes = WHISPER_TOKENS, speech_tokens, speaker_size, mel_bins
    return read_voices(path, VoiceForm("CosyVoice-300M", "CosyVoice 2 or 3", *sizes, _check_prompt))


def imported(arrays: Arrays) -> Imported:
    if "prompt_mel" not in arrays:
        return Imported(arrays, "imported", [])
    # The mel's length against the tokens' tells the sample rate at which it was taken.
    seconds = len(arrays["flow_prompt_tokens"]) / TOKEN_RATE
    rate = arrays["prompt_mel"].shape[1] * MEL_HOP / seconds
    if seconds > LONGEST or not 21_000 < rate < 25_000:
        raise BadInput("voice_of_other_model", title="CosyVoice-300M")
    warning = Message("saved_at_24_khz")
    return Imported(arrays, "clone", [warning] if rate > 23_000 else [])


def _check_prompt(tokens: int, frames: int) -> None:
    # CosyVoice-300M has 1.72 frames to a token, or 1.88 where the official code took 24 kHz.
    if frames == 2 * tokens and tokens >= 25:
        raise ValueError("its prompt has two frames to a token, so it was saved by CosyVoice 2 or 3")
