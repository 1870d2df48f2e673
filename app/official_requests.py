"""The official CosyVoice server's modes as requests, for its HTTP routes and its gRPC call alike."""

import re
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..runtime import catalogue
from ..runtime.audio.decode import Clip
from ..runtime.engines.family import Ability, Graphs
from ..runtime.errors import BadInput, NoVoice
from ..runtime.models import Model
from ..runtime.request import Request
from ..runtime.synthesizer import Synthesizer
from ..runtime.voices.cloning import clone, cloning_models
from ..runtime.voices.selection import find_voice
from ..runtime.voices.voice import Voice

SAMPLE_RATE = 22_050  # what the older clients assume
MAKER = "FunAudioLLM"  # of the models that the official server runs
LANGUAGE_TAG = re.compile(r"\s*<\|([A-Za-z]{2,3})\|>")
# Clients of the newer server put this before the text or the transcript, with any instruction inside it.
SYSTEM_PROMPT = re.compile(r"\s*You are a helpful assistant\.?(.*?)<\|endofprompt\|>", re.DOTALL)
INSTRUCTION = re.compile(r"(?:You are a helpful assistant\.?)?(.*?)(?:<\|?endofprompt\|?>)?\Z", re.DOTALL)


def reply_rate(request: Request) -> int:
    """The replies have no header, so the official server's models come at their own rates, as from it."""
    return _rate_of(request.voice.model) if isinstance(request.voice, Voice) else SAMPLE_RATE


def with_speaker(synthesizer: Synthesizer, text: str, speaker: str, instruction: str = "") -> Request:
    """The sft mode, or with an instruction the instruct mode."""
    text, inner = _unprompted(text)
    instruction = _instruction(instruction) or inner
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
    instruction: str = "",
) -> tuple[Request, list[str]]:
    """The cross-lingual, zero-shot or instruct2 mode, and any warnings. Nothing is saved."""
    newer = bool(instruction or SYSTEM_PROMPT.match(text) or SYSTEM_PROMPT.match(transcript))
    (text, in_text), (transcript, in_transcript) = _unprompted(text), _unprompted(transcript)
    instruction = _instruction(instruction) or in_transcript or in_text
    text, language = _untagged(text)
    if not synthesizer.segments(text, language, left):  # before the cloning graphs are fetched and run
        raise BadInput("The text has nothing to say: it holds no words or numbers.", field="text")
    request = Request(text, None, language, instruct=instruction or None)
    model = _cloning_model(synthesizer, newer, bool(instruction)).name
    made = clone(synthesizer, "clip", recording, graphs, transcript=_untagged(transcript)[0], model=model)
    return replace(request, voice=made.voice), made.warnings


def _cloning_model(synthesizer: Synthesizer, newer: bool, instructed: bool) -> Model:
    """Of the best that can clone, one of the generation that the client was written for."""

    def unfitness(model: Model) -> tuple[bool, bool]:
        cloning, older = model.family.cloning, _rate_of(model) == SAMPLE_RATE
        return not (cloning and cloning.trained(model)), older == newer

    models = cloning_models(synthesizer, None)
    if instructed:
        models = [model for model in models if Voice(model, "", "", kind="clone").follows_instructions]
    if not models:
        able = [
            entry for entry in catalogue.entries() if {Ability.CLONE, Ability.INSTRUCT} <= entry.abilities
        ]
        remedy = f"Run: cosyvoice-lite models add {able[0].name}"
        raise NoVoice(f"No installed model's clones follow an instruction. {remedy}", field="instruct_text")
    return min(models, key=unfitness)


def _rate_of(model: Model) -> int:
    return model.sample_rate if model.family.maker == MAKER else SAMPLE_RATE


def _unprompted(text: str) -> tuple[str, str]:
    """The text, and the instruction in a leading system prompt."""
    prompt = SYSTEM_PROMPT.match(text)
    return (text[prompt.end() :], prompt[1].strip()) if prompt else (text, "")


def _instruction(text: str) -> str:
    """Without the system prompt and the end marker that some clients add themselves."""
    return INSTRUCTION.sub(r"\1", text.strip(), count=1).strip()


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
        return find_voice(name, synthesizer.voices()) or name
    return min(
        namesakes, key=lambda v: (v.follows_instructions != instructed, v.model.family.borrowed_presets)
    )
