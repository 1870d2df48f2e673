"""Spanish, French, Italian, Portuguese and Hindi: espeak's IPA, respelled as Kokoro was trained on it."""

import re

from ...phonemes import espeak

ESPEAK_VOICES = {"es": "es", "fr": "fr", "it": "it", "pt": "pt-br", "hi": "hi"}
# One letter for each diphthong and affricate, in order.
SPELLINGS = (
    ("aɪ", "I"),
    ("aʊ", "W"),
    ("eɪ", "A"),
    ("oʊ", "O"),
    ("ɔɪ", "Y"),
    ("tʃ", "ʧ"),
    ("dʒ", "ʤ"),
    ("ts", "ʦ"),
    ("dz", "ʣ"),
    ("c\u0327", "ç"),
    ("r\u0329|r\\.(?=\\w)", "ɽ"),
    ("ɭ", "l"),
    ("ʐ", "ʒ"),
    ("[-\u0329\u032a]", ""),
)


def phonemise(text: str, language: str) -> tuple[str, list[str]]:
    """The phonemes, and what could not be read."""
    phonemes, unread = espeak.phonemise(text, ESPEAK_VOICES.get(language, "en"))
    for old, new in SPELLINGS:
        phonemes = re.sub(old, new, phonemes)
    return phonemes, unread
