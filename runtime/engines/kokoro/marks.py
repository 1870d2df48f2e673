"""Punctuation, in the few marks that Kokoro knows."""

import unicodedata

SPELLINGS = {
    ", ": ",，、､",
    ". ": ".。．｡",
    "! ": "!！",
    "? ": "?？",
    ": ": ":：",
    "; ": ";；",
    "… ": "…‥⋯",
    " — ": "—―",
    " “": "“‘「『《〈«",
    "” ": "”’」』》〉»",
    " (": "(（[【〔",
    ") ": ")）]】〕",
    " ": "~～〜",
}
MARKS = {mark: known for known, marks in SPELLINGS.items() for mark in marks}


def mark_for(character: str) -> str | None:
    """What stands for a mark or a space. None for anything that has a reading, such as % or a letter."""
    if character in MARKS:
        return MARKS[character]
    silent = unicodedata.category(character)[0] in "PZM" and character not in "%％&＆@＠#＃‰§"
    return " " if silent or character.isspace() else None
