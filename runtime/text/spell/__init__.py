"""Numbers, symbols and abbreviations as words, in English, Mandarin, Cantonese, Japanese and Korean."""

import importlib

from .abbreviations import ends_in_abbreviation
from .characters import simplify

__all__ = ["ends_in_abbreviation", "spell"]

# Imported on first use, so that start-up compiles no language's patterns.
_SPELLERS = {
    "en": (".english", "spell"),
    "zh": (".cjk.chinese", "spell_mandarin"),
    "yue": (".cjk.chinese", "spell_cantonese"),
    "ja": (".cjk.japanese", "spell"),
    "ko": (".cjk.korean", "spell"),
}


def spell(text: str, language: str) -> str:
    """`text` as it is said, with no digit left. Text in any other language comes back unchanged."""
    if language not in _SPELLERS:
        return text
    module, function = _SPELLERS[language]
    spoken: str = getattr(importlib.import_module(module, __name__), function)(simplify(text))
    return spoken
