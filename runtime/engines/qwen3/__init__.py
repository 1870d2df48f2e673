"""Qwen3-TTS 12Hz: talker, code predictor and codec. A voice's arrays are those that `Script` names."""

from collections.abc import Sequence

from ...model import Model
from ...speech import Samples
from ...system.machine import MB
from ...voices.blends import blend_values
from ...voices.voice import Arrays, Voice
from ..family import Ability, Cloning, Entry, Family
from ..level import Levelled
from .config import LANGUAGES, Config
from .engine import Qwen3
from .enrolment import MEMORY, enrol
from .options import cost, options_for
from .trace import trace

ABILITIES = {
    "custom": {Ability.MIX},
    "base": {Ability.CLONE, Ability.MIX},
    "design": {Ability.DESIGN},
}
PUBLISHED_AS = {"custom": "CustomVoice", "base": "Base", "design": "VoiceDesign"}
MEGABYTES = {"0.6B": (2510, 980, 1400), "1.7B": (4530, 2200, 2800)}  # to download, on disk, in memory
COSTS = {"0.6B": 1.35, "1.7B": 2.25}
ACCENTS = {"dylan": "zh-beijing", "eric": "zh-sichuan"}
ENCODER_MEGABYTES = 115  # that a Base model has besides


def _entry(size: str, variant: str, about: str, about_zh: str, *abilities: Ability) -> Entry:
    download, disk, memory = MEGABYTES[size]
    repo = f"Qwen/Qwen3-TTS-12Hz-{size}-{PUBLISHED_AS[variant]}"
    return Entry(
        name=f"qwen3-tts-{size.lower()}-{variant}".removesuffix("-custom"),
        engine="qwen3",
        about=about,
        about_zh=about_zh,
        cost=COSTS[size],
        languages=tuple(LANGUAGES),
        repo=repo,
        modelscope=repo,
        download_bytes=download * MB,
        disk_bytes=(disk + ENCODER_MEGABYTES * (variant == "base")) * MB,
        memory_bytes=memory * MB,
        abilities=frozenset({*ABILITIES[variant], *abilities}),
        has_voices=variant == "custom",
        variant=variant,
    )


def abilities(model: Model) -> frozenset[Ability]:
    instructed = [Ability.INSTRUCT] if model.config.get("instructed") else []
    return frozenset({*ABILITIES.get(model.variant or "", ()), *instructed})


def blend(voices: Sequence[Voice], shares: Samples) -> Arrays:
    """The talker hears a vector's length too. A dialect stays if it has more than half of the mix."""
    parts = [voice.arrays() for voice in voices]
    mixed: Arrays = {"speaker": blend_values([part["speaker"] for part in parts], shares)}
    for part in parts:
        if (
            "dialect" in part
            and shares[[other.get("dialect") == part["dialect"] for other in parts]].sum() > 0.5
        ):
            mixed["dialect"] = part["dialect"]
    return mixed


FAMILY = Family(
    name="qwen3",
    title="Qwen3-TTS",
    maker="Qwen",
    url="https://github.com/QwenLM/Qwen3-TTS",
    create=lambda model, settings: Levelled(Qwen3(model, settings), settings),
    cost=cost,
    config=Config,
    entries=(
        _entry("0.6B", "custom", "Qwen3-TTS with nine preset voices", "Qwen3-TTS，含九个预设音色"),
        _entry(
            "0.6B",
            "base",
            "Qwen3-TTS for cloning, and for speaking designed voices",
            "Qwen3-TTS，用于克隆，也用于朗读设计的音色",
        ),
        _entry(
            "1.7B",
            "custom",
            "Larger Qwen3-TTS whose presets follow instructions",
            "更大的 Qwen3-TTS，预设音色支持指令",
            Ability.INSTRUCT,
        ),
        _entry("1.7B", "base", "Larger Qwen3-TTS for cloning", "更大的 Qwen3-TTS，用于克隆"),
        _entry(
            "1.7B",
            "design",
            "Qwen3-TTS that designs a voice from a description",
            "Qwen3-TTS，可按描述设计音色",
        ),
    ),
    abilities=abilities,
    options=options_for,
    merges_sentences=True,
    tunables={"chunk_tokens": (25, 40, 80), "batch_size": (1, 4, 8)},
    accent=lambda voice: ACCENTS.get(voice.name, "") if voice.kind == "preset" else "",
    voice_arrays=frozenset({"speaker"}),
    cloning=Cloning(enrol, MEMORY),
    blend=blend,
    trace=trace,
)
