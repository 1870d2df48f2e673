"""The official CosyVoice server's four modes as requests, for its HTTP routes and its gRPC call alike."""

import re
import threading
from collections.abc import Callable
from pathlib import Path

from ..runtime.audio.decode import Clip
from ..runtime.engines.family import Graphs
from ..runtime.errors import BadInput
from ..runtime.request import Request
from ..runtime.synthesizer import Synthesizer
from ..runtime.voices.cloning import clone
from ..runtime.voices.voice import Voice

SAMPLE_RATE = 22_050  # the replies have no header, and the official clients assume this
LANGUAGE_TAG = re.compile(r"\s*<\|([A-Za-z]{2,3})\|>")


def with_speaker(synthesizer: Synthesizer, text: str, speaker: str, instruction: str = "") -> Request:
    """The sft mode, or with an instruction the instruct mode."""
    # Newer clients end the instruction with the marker themselves.
    instruction = instruction.strip().removesuffix("<endofprompt>").strip()
    text, language = _untagged(text)
    return Request(
        text, _speaker(synthesizer, speaker, bool(instruction)), language, instruct=instruction or None
    )


def with_clip(
    synthesizer: Synthesizer,
    text: str,
    recording: Callable[[float], Clip],
    transcript: str,
    graphs: Callable[[Graphs], Path],
    left: threading.Event,
) -> tuple[Request, list[str]]:
    """The cross-lingual mode, or with a transcript the zero-shot mode, and any warnings. Nothing is saved."""
    text, language = _untagged(text)
    if not synthesizer.segments(text, language, left):  # before the cloning graphs are fetched and run
        raise BadInput("The text has nothing to say: it holds no words or numbers.", field="text")
    made = clone(synthesizer, "clip", recording, graphs, transcript=_untagged(transcript)[0])
    return Request(text, made.voice, language), made.warnings


def _untagged(text: str) -> tuple[str, str]:
    """The text, and the language that a leading tag such as <|en|> names."""
    if not (tag := LANGUAGE_TAG.match(text)):
        return text, "auto"
    language = tag[1].lower()
    return text[tag.end() :], "ja" if language == "jp" else language


def _speaker(synthesizer: Synthesizer, name: str, instructed: bool) -> Voice | str:
    """SFT and Instruct share their speakers' names, so the mode decides between them."""
    namesakes = [voice for voice in synthesizer.voices() if voice.name == name.strip()]
    if not namesakes:
        return name
    return min(
        namesakes, key=lambda v: (v.follows_instructions != instructed, v.model.family.borrowed_presets)
    )
