"""What the engines that read phonemes have in common."""

import re
from collections.abc import Iterable, Iterator

from ..engines import Report, Utterance
from ..messages import Message

PAUSES = (r"[.!?…]+[\"”)]* ", r"[,;:—]+ ?", " ")  # where to cut, best first
MAX_QUOTED = 60  # characters of a warning


def split(phonemes: str, limit: int) -> Iterator[str]:
    """Near-equal pieces of at most `limit`, cut at the strongest pause. Only spaces are lost."""
    rest = phonemes.strip()
    while len(rest) > limit:
        even = len(rest) // -(-len(rest) // limit)
        cut = even
        for pause in PAUSES:
            if ends := [found.end() for found in re.finditer(pause, rest[:limit]) if found.end() > even // 3]:
                cut = min(ends, key=lambda end: abs(end - even))
                break
        yield rest[:cut].strip()
        rest = rest[cut:].strip()
    if rest:
        yield rest


def has_sound(phonemes: str) -> bool:
    return any(map(str.isalpha, phonemes))


def report_unsaid(report: Report, utterance: Utterance, unsaid: Iterable[str], code: str = "unsaid") -> None:
    if listed := ", ".join(dict.fromkeys(unsaid)):
        quoted = listed if len(listed) <= MAX_QUOTED else listed[:MAX_QUOTED] + "…"
        report.warnings.append(Message(code, voice=utterance.voice.id, text=quoted))
