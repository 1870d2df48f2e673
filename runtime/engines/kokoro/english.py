"""English: espeak's IPA, respelled in the phonemes that Kokoro was trained on."""

import re

from ...phonemes import espeak
from .marks import MARKS

# Kokoro has one letter for each diphthong and affricate. Each table is applied in order.
AMERICAN = (
    ("[oə]ʊ", "O"),
    ("ɜːɹ?", "ɜɹ"),
    ("ɪə", "iə"),
    ("ː", ""),
    ("ɾ", "T"),
)
BRITISH = (
    ("[əo]ʊ", "Q"),
    ("eə", "ɛː"),
    ("iə", "ɪə"),
)
BOTH = (
    ("eɪ|e", "A"),
    ("aɪ", "I"),
    (r"\bI", "ˌI"),  # with no stress at all, the pronoun is swallowed
    ("aʊ", "W"),
    ("ɔɪ", "Y"),
    ("o", "ɔ"),
    ("tʃ", "ʧ"),
    ("dʒ", "ʤ"),
    ("r", "ɹ"),
    ("ɚɹ?", "əɹ"),
    ("ʔˌ?n\u0329", "tᵊn"),
    ("ʔ", "t"),
    ("(.)\u0329", r"ᵊ\1"),
    (r"(?<=[pbtdkɡfvszʃʒʧʤmnT])əl(?=[zd]?\b)", "ᵊl"),
    (r"\Bɐ|ɐ\B", "ə"),  # only the article keeps it
    ("[xç]", "k"),
    ("ɬ", "l"),
    ("ʲ(?=[ɔəOQ])", "j"),
    ("[ʲ\u0303\u032a]", ""),
)


def phonemise(text: str, *, british: bool = False) -> tuple[str, list[str]]:
    """The phonemes, and what could not be read."""
    phonemes, unread = espeak.phonemise(text, "en" if british else "en-us")
    phonemes = phonemes.replace("c\u0327", "ç")
    for old, new in (BRITISH if british else AMERICAN) + BOTH:
        phonemes = re.sub(old, new, phonemes)
    # espeak passes over a mark with no word before it, as when a run follows one in another language.
    opening = MARKS.get(text.lstrip()[:1], "")
    return (opening + phonemes if opening[:1] in ",.!?:;" else phonemes).strip(), unread
