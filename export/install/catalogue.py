"""The models that can be added by name, and what is known of the published CosyVoice files."""

import re
from dataclasses import dataclass

from ...runtime.errors import NotFound, near_matches
from ...runtime.system.machine import MB

FIRST_VOICE = "en_US-ljspeech-medium"
FIRST_COSYVOICE = "cosyvoice-300m-sft"
PIPER_NAME = re.compile(r"([a-z]{2,3})_[A-Z]{2}-\w+-(?:x_low|low|medium|high)")
FIVE = ("zh", "en", "ja", "yue", "ko")
WEIGHTS = ("llm.pt", "flow.pt", "hift.pt")
EXPORT_MEMORY, EXPORT_DISK = 1100 * MB, 2800 * MB  # to download and export CosyVoice-300M in INT8
VARIANTS = ("sft", "instruct", "base")

# Only llm.pt tells the published checkpoints apart.
VARIANT_OF_LLM = {
    "d198ce56636e1eb1c9d0cb0d6e3529de8fdfd3fd45075c346296b0d6dcfc54ea": "sft",
    "ef23893d68b93406eae04719a3b800488921e08b394624e9a5ba69bea3a59a13": "instruct",
    "59f7eb172d2f33f6c8c02709d829c83960f97876fa9886c7ea232597b51af976": "base",
}
PUBLISHED = {
    *VARIANT_OF_LLM,
    "21eae78c105b5e1c6c337b04f667843377651b4bcfb2d43247ed3ad7fd0a3470",  # flow.pt of SFT
    "fd80b089444a95e52956c57cdf177d7f6017a5af13b8a697717628a1d2be6b55",  # flow.pt of base and Instruct
    "91e679b6ca1eff71187ffb4f3ab0444935594cdcc20a9bd12afad111ef8d6012",  # hift.pt
}


@dataclass(frozen=True)
class Entry:
    name: str
    engine: str
    about: str
    languages: tuple[str, ...]
    download_bytes: int  # roughly; 0 if unknown
    repo: str = ""  # CosyVoice's; the other engines' modules know their own
    variant: str | None = None


def _cosyvoice(published: str, variant: str, about: str) -> Entry:
    return Entry(published.lower(), "cosyvoice", about, FIVE, 1745 * MB, f"FunAudioLLM/{published}", variant)


ENTRIES = (
    _cosyvoice("CosyVoice-300M-SFT", "sft", "CosyVoice with seven preset voices"),
    _cosyvoice("CosyVoice-300M-Instruct", "instruct", "CosyVoice that follows instructions on style"),
    _cosyvoice("CosyVoice-300M", "base", "CosyVoice for cloning a voice from a clip"),
    Entry("kokoro", "kokoro", "Kokoro-82M, with many preset voices", ("en", "zh", "ja"), 347 * MB),
    Entry(FIRST_VOICE, "piper", "Piper: a woman's voice, American", ("en",), 64 * MB),
    Entry("en_US-john-medium", "piper", "Piper: a man's voice, American", ("en",), 64 * MB),
    Entry("en_GB-cori-high", "piper", "Piper: a woman's voice, British", ("en",), 114 * MB),
    Entry("zh_CN-huayan-medium", "piper", "Piper: a woman's voice, Mandarin", ("zh",), 63 * MB),
)


def entries() -> list[Entry]:
    return list(ENTRIES)


def lookup(name: str) -> Entry | None:
    """A listed model, in any letter case, or any Piper voice."""
    if listed := next((entry for entry in ENTRIES if entry.name.lower() == name.lower()), None):
        return listed
    if parts := PIPER_NAME.fullmatch(name):
        return Entry(name, "piper", "A Piper voice", (parts[1],), 0)
    return None


def find(name: str) -> Entry:
    if entry := lookup(name):
        return entry
    raise NotFound(
        f"No model called {name[:80]!r} can be downloaded.{near_matches(name, [e.name for e in ENTRIES])}"
        " `cosyvoice-lite models list` shows those that can; a model of your own needs --from DIR.",
        field="name",
    )
