"""CosyVoice 3: a Qwen language model, a transformer flow and a causal vocoder."""

from collections.abc import Sequence

from ...settings import QUALITY_STEPS
from ...speech import Samples
from ...system.machine import MB
from ...voices.blends import blend_directions
from ...voices.voice import Arrays, Voice
from ..family import Ability, Cloning, Entry, Family
from ..level import Levelled
from .config import Config
from .engine import CosyVoice3
from .enrolment import GRAPH_MEMORY, GRAPHS, REPO, enrol
from .options import cost, options_for
from .prompt import DIALECTS
from .trace import trace_model

LANGUAGES = ("zh", "en", "ja", "yue", "ko", "de", "es", "fr", "it", "ru")
ABILITIES = frozenset({Ability.QUALITY, Ability.INSTRUCT, Ability.CLONE, Ability.MIX})
INSTRUCTIONS = (
    *(f"请非常{mood}地说一句话。" for mood in ("开心", "伤心", "生气")),
    *(f"请用尽可能{pace}地语速说一句话。" for pace in "慢快"),
    "Please say a sentence as loudly as possible.",
    "Please say a sentence in a very soft voice.",
    *(f"请用{dialect}话表达。" for dialect in DIALECTS.split()),
    "我想体验一下小猪佩奇风格，可以吗？",
    "你可以尝试用机器人的方式解答吗？",
)


def _entry(name: str, variant: str, about: str, about_zh: str) -> Entry:
    return Entry(
        name=name,
        engine="cosyvoice3",
        about=about,
        about_zh=about_zh,
        cost=3.0,
        languages=LANGUAGES,
        repo=REPO,
        modelscope=REPO,
        download_bytes=3442 * MB,
        disk_bytes=830 * MB,
        memory_bytes=1400 * MB,
        abilities=ABILITIES,
        variant=variant,
    )


def blend(voices: Sequence[Voice], shares: Samples) -> Arrays:
    return {"flow_speaker": blend_directions([voice.arrays()["flow_speaker"] for voice in voices], shares)}


FAMILY = Family(
    name="cosyvoice3",
    title="CosyVoice 3",
    maker="FunAudioLLM",
    url="https://github.com/FunAudioLLM/CosyVoice",
    create=lambda model, settings: Levelled(CosyVoice3(model, settings), settings),
    cost=cost,
    config=Config,
    entries=(
        _entry(
            "cosyvoice3",
            "base",
            "CosyVoice 3: cloning and instructions in nine languages",
            "CosyVoice 3：支持克隆和指令，会九种语言",
        ),
        _entry(
            "cosyvoice3-rl",
            "rl",
            "CosyVoice 3 after reinforcement learning, for fewer misread words",
            "经强化学习的 CosyVoice 3，读错的字更少",
        ),
    ),
    abilities=lambda model: ABILITIES,
    languages=LANGUAGES,
    options=options_for,
    plain_steps={**QUALITY_STEPS, "fast": 6},  # words were heard to slip at four
    reads_kanji=False,
    merges_sentences=True,
    alphabets=frozenset({"ipa", "pinyin"}),
    tunables={"batch_size": (1, 4, 8)},
    instructions=INSTRUCTIONS,
    voice_arrays=frozenset({"flow_speaker"}),
    borrowed_presets=True,
    cloning=Cloning(enrol, GRAPH_MEMORY, GRAPHS),
    blend=blend,
    trace=trace_model,
)
