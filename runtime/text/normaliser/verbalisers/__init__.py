"""For each language, how the classes are said."""

import functools

from ..locales import locale
from .base import Verbaliser
from .chinese import Chinese
from .cjk import Japanese, Korean
from .english import English
from .others import KeepingFigures

LANGUAGES: dict[
    str, tuple[type[Verbaliser], str, str]
] = {  # with its data file, and its column in the tables
    "en": (English, "en", "en"),
    "zh": (Chinese, "zh", "zh"),
    "yue": (Chinese, "yue", "zh"),
    "ja": (Japanese, "ja", "ja"),
    "ko": (Korean, "ko", "ko"),
    **{code: (KeepingFigures, "others", code) for code in ("es", "fr", "it", "pt", "hi")},
}


@functools.cache
def of_language(language: str) -> Verbaliser:
    kind, file, column = LANGUAGES.get(language, (Verbaliser, "common", ""))
    return kind(locale(file, column))
