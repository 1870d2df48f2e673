"""Numbers, symbols and abbreviations as words, each language in its own way."""

import importlib
import re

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
_FIGURES_STAY = ("es", "fr", "it", "pt", "hi")


def spell(text: str, language: str, home: str = "") -> str:
    """`text` as it is said. `home` is the language around it, or the voice's.

    The first five languages have no digit left. Text in a language with no rules comes back unchanged.
    """
    if language in _FIGURES_STAY:
        from .others import rules, wording

        return rules(text, wording(language))
    if language not in _SPELLERS:
        return text
    if language == "en" and home in ("zh", "yue"):
        text = re.sub("(?<![A-Z])¥", "CN¥", text)
    module, function = _SPELLERS[language]
    spoken: str = getattr(importlib.import_module(module, __name__), function)(simplify(text))
    return spoken
