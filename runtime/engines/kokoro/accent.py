"""Which English a voice speaks. Its style carries the accent's sound, but its phonemes have to match."""

from ...voices.voice import Voice

BRITISH = "british"  # the array in which a mix keeps its share


def british_share(voice: Voice) -> float:
    """From 0 to 1. The British presets are named bf_ and bm_."""
    return float(voice.name[0] == "b" if voice.kind == "preset" else voice.arrays().get(BRITISH, 0))


def is_british(voice: Voice) -> bool:
    return british_share(voice) > 0.5


def accent_of(voice: Voice) -> str:
    if voice.language == "en":
        return "en-GB" if is_british(voice) else "en-US"
    return "pt-BR" if voice.language == "pt" else ""
