"""The answer to `describe`."""

import importlib.metadata
from collections.abc import Iterator
from typing import NamedTuple

from wyoming.info import Attribution, Info, TtsProgram, TtsVoice

from ...runtime.families import family_of
from ...runtime.settings import Settings
from ...runtime.synthesizer import Synthesizer
from ...runtime.voices.voice import Voice


class Listing(NamedTuple):
    voice: Voice
    languages: list[str]
    native: bool


def offered_saved_voices(settings: Settings) -> tuple[str, ...] | None:
    """None for all. The protocol cannot carry the key, and whoever set one means to guard their clones."""
    return (*settings.wyoming_voices, *settings.default_voices) if settings.api_key else None


def describe(synthesizer: Synthesizer) -> Info:
    program = TtsProgram(
        name="cosyvoice-lite",
        description="Text to speech for machines with no GPU",
        attribution=Attribution("CosyVoice Lite", ""),
        installed=True,
        version=importlib.metadata.version("cosyvoice-lite"),
        voices=_voices(synthesizer),
        supports_synthesize_streaming=True,
    )
    return Info(tts=[program])


def _voices(synthesizer: Synthesizer) -> list[TtsVoice]:
    """Home Assistant sorts a language's voices by description and takes the first, so we number them."""
    defaults = synthesizer.settings.default_voices

    def rank(listing: Listing) -> tuple[int, ...]:
        voice = listing.voice
        places = (place for place, name in enumerate(defaults) if name in (voice.id, voice.name))
        place = next(places, len(defaults))
        return not synthesizer.runs_live(voice), not listing.native, place, voice.kind != "preset"

    voices = synthesizer.voices(offered_saved_voices(synthesizer.settings))
    listings = sorted((each for voice in voices for each in _listings(voice)), key=rank)
    digits = len(str(len(listings)))
    return [
        TtsVoice(
            name=voice.id,
            description=f"{number:0{digits}}. {voice.id}{'' if synthesizer.runs_live(voice) else ' (slow)'}",
            attribution=Attribution(family_of(voice.model).maker, family_of(voice.model).url),
            installed=True,
            version=None,
            languages=[*languages, *(["zh-HK"] if "yue" in languages else [])],
        )
        for number, (voice, languages, _) in enumerate(listings, start=1)
    ]


def _listings(voice: Voice) -> Iterator[Listing]:
    """One for its own language and one for the others: no single description sorts rightly in both."""
    for native in (True, False):
        if languages := [language for language in voice.languages if (language == voice.language) == native]:
            yield Listing(voice, languages, native)
