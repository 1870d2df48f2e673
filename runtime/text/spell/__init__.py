"""Numbers, symbols and abbreviations as words."""

import re


def spell(text: str, language: str) -> str:
    return text


def ends_in_abbreviation(before: str, after: str) -> bool:
    return bool(re.search(r"\b(?:Dr|Mrs?|Ms|St)\.$", before[-8:]))
