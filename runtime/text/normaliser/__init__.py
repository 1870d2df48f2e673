"""Numbers, symbols and abbreviations as words.

The `tagger` finds `notations` in a text and gives each one of the `classes`, by the cue words in a language's
`data`. That language's verbaliser then says it.
"""

from typing import TYPE_CHECKING

from ..spans import Aligned

if TYPE_CHECKING:
    from .verbalisers.base import Verbaliser


def normalise(text: str, language: str, home: str = "") -> str:
    """`text` as it is said. `home` is the language around it, or the voice's.

    English, Chinese, Japanese and Korean have no digit left. A language with no data comes back unchanged.
    """
    return verbaliser(language).normalised(Aligned.of(text), home).text


def verbaliser(language: str) -> "Verbaliser":
    from .verbalisers import of_language  # so that start-up compiles no patterns

    return of_language(language)
