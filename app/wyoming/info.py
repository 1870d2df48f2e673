"""The answer to `describe`."""

import importlib.metadata

from wyoming.info import Attribution, Info, TtsProgram, TtsVoice

from ...runtime.synthesizer import Synthesizer


def describe(synthesizer: Synthesizer) -> Info:
    voices = [
        TtsVoice(
            name=voice.id,
            description=voice.id + ("" if synthesizer.runs_live(voice) else " (slow)"),
            attribution=Attribution(voice.model.family.maker, voice.model.family.url),
            installed=True,
            version=None,
            languages=[*voice.languages, *(["zh-HK"] if "yue" in voice.languages else [])],
        )
        for voice in sorted(synthesizer.voices(), key=lambda voice: not synthesizer.runs_live(voice))
    ]
    program = TtsProgram(
        name="cosyvoice-lite",
        description="Text to speech for machines with no GPU",
        attribution=Attribution("CosyVoice Lite", ""),
        installed=True,
        version=importlib.metadata.version("cosyvoice-lite"),
        voices=voices,
        supports_synthesize_streaming=True,
    )
    return Info(tts=[program])
