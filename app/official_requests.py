"""The official CosyVoice server's modes as requests, for its HTTP routes and its gRPC call alike."""

import re
from collections.abc import Callable
from pathlib import Path

from ..runtime import catalogue
from ..runtime.audio.decode import Clip
from ..runtime.engines.family import Ability, Graphs
from ..runtime.errors import BadInput, NoVoice
from ..runtime.families import family_of, follows_instructions
from ..runtime.messages import Message
from ..runtime.model import Model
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
    instruction: str,
    graphs: Callable[[Graphs], Path],
) -> tuple[Request, list[Message]]:
    """The cross-lingual, zero-shot or instruct2 mode, and any warnings. Nothing is saved."""
    newer = bool(instruction or SYSTEM_PROMPT.match(text) or SYSTEM_PROMPT.match(transcript))
    (text, in_text), (transcript, in_transcript) = _unprompted(text), _unprompted(transcript)
    instruction = _instruction(instruction) or in_transcript or in_text
    text, language = _untagged(text)
    if not synthesizer.segments(text, language):  # before the cloning graphs are fetched and run
        raise BadInput("no_words", field="text")
    request = Request(text, None, language, instruct=instruction or None)
    model = _cloning_model(synthesizer, newer, bool(instruction)).name
    made = clone(synthesizer, "clip", recording, graphs, transcript=_untagged(transcript)[0], model=model)
    return request.but(voice=made.voice), made.warnings


def _cloning_model(synthesizer: Synthesizer, newer: bool, instructed: bool) -> Model:
    """Of the best that can clone, one of the generation that the client was written for."""

    def unfitness(model: Model) -> tuple[bool, bool]:
        cloning, older = family_of(model).cloning, _rate_of(model) == SAMPLE_RATE
        return not (cloning and cloning.trained(model)), older == newer

    models = cloning_models(synthesizer, None)
    if instructed:
        models = [model for model in models if follows_instructions(Voice(model, "", "", kind="clone"))]
    if not models:
        able = [
            entry for entry in catalogue.entries() if {Ability.CLONE, Ability.INSTRUCT} <= entry.abilities
        ]
        raise NoVoice("no_instructed_clones", field="instruct_text", **catalogue.to_install(able[0].name))
    return min(models, key=unfitness)


def _rate_of(model: Model) -> int:
    return model.sample_rate if family_of(model).maker == MAKER else SAMPLE_RATE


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
        namesakes, key=lambda v: (follows_instructions(v) != instructed, family_of(v.model).borrowed_presets)
    )
