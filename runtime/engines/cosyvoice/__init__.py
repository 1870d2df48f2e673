"""CosyVoice-300M: language model, flow and vocoder. A voice's arrays are fields of `Prompt`."""

from collections.abc import Sequence

from ...model import Model
from ...speech import Samples
from ...system.machine import MB
from ...voices.blends import blend_directions
from ...voices.voice import Arrays, Voice
from ..family import Ability, Cloning, Entry, Family
from ..level import Levelled
from .config import Config
from .engine import CosyVoice
from .enrolment import GRAPH_MEMORY, GRAPHS, enrol
from .options import cost, options_for
from .trace import trace_model

LANGUAGES = ("zh", "en", "ja", "yue", "ko")
SPEAKERS = ("llm_speaker", "flow_speaker")


def _entry(published: str, variant: str, about: str, about_zh: str, *abilities: Ability) -> Entry:
    return Entry(
        name=published.lower(),
        engine="cosyvoice",
        about=about,
        about_zh=about_zh,
        cost=1.4,
        languages=LANGUAGES,
        repo=f"FunAudioLLM/{published}",
        download_bytes=1745 * MB,
        disk_bytes=480 * MB,
        memory_bytes=900 * MB,
        abilities=frozenset({Ability.QUALITY, Ability.MIX, *abilities}),
        has_voices=variant != "base",
        variant=variant,
        modelscope=f"iic/{published}",
    )


def abilities(model: Model) -> frozenset[Ability]:
    instructed = [Ability.INSTRUCT] if model.variant == "instruct" else []
    return frozenset({Ability.QUALITY, Ability.CLONE, Ability.MIX, *instructed})


def blend(voices: Sequence[Voice], shares: Samples) -> Arrays:
    parts = [voice.arrays() for voice in voices]
    return {name: blend_directions([part[name] for part in parts], shares) for name in SPEAKERS}


FAMILY = Family(
    name="cosyvoice",
    title="CosyVoice",
    maker="FunAudioLLM",
    url="https://github.com/FunAudioLLM/CosyVoice",
    create=lambda model, settings: Levelled(CosyVoice(model, settings), settings),
    cost=cost,
    config=Config,
    entries=(
        _entry(
            "CosyVoice-300M-SFT", "sft", "CosyVoice with seven preset voices", "CosyVoice，含七个预设音色"
        ),
        _entry(
            "CosyVoice-300M-Instruct",
            "instruct",
            "CosyVoice that follows instructions on style",
            "CosyVoice，可按指令改变语气",
            Ability.INSTRUCT,
        ),
        _entry(
            "CosyVoice-300M",
            "base",
            "CosyVoice for cloning a voice from a clip",
            "CosyVoice，用于从录音克隆音色",
            Ability.CLONE,
        ),
    ),
    abilities=abilities,
    options=options_for,
    reads_kanji=False,
    merges_sentences=True,
    tunables={"chunk_tokens": (25, 40, 80), "batch_size": (1, 4, 8)},
    voice_arrays=frozenset(SPEAKERS),
    cloning=Cloning(
        enrol, GRAPH_MEMORY, GRAPHS, trained=lambda model: model.variant == "base", follows_instructions=False
    ),
    blend=blend,
    trace=trace_model,
)
