"""The punctuation that FunAudioLLM's front end leaves in a text, which is what its models expect."""

import regex

from ..text.segment import stop_of
from ..text.tokens import TAGS

CHINESE = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(?<![!-~]) +| +(?![!-~])", ""),  # a space stays only between Latin words
        (r"(?<=\p{Han})\.(?!\.)", "。"),
        (r"[（）【】`]", ""),
        (r"——", " "),
    ]
]
# What may follow a text's last mark.
TAIL = r"""(?:[\p{Pe}\p{Pf}"' ]|\L<tags>)*$"""
LAST_COMMA = regex.compile(rf"[,，、]+(?={TAIL})", tags=list(TAGS))
LAST_STOP = regex.compile(rf"[.!?;:。！？；：]{TAIL}", tags=list(TAGS))


def tidied(text: str, language: str) -> str:
    for pattern, replacement in CHINESE if language in ("zh", "yue") else ():
        text = pattern.sub(replacement, text)
    return text.strip()


def with_stop(text: str, language: str) -> str:
    """A model that meets no stop may not know to end."""
    text = LAST_COMMA.sub(stop_of(language), text)
    return text if LAST_STOP.search(text) else text + stop_of(language)
