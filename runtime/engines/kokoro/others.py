"""Spanish, French, Italian, Portuguese and Hindi: espeak's IPA, respelled as Kokoro was trained on it."""

import re
from collections.abc import Sequence

from ...phonemes import words
from ...phonemes.sounds import Phonemes
from ...text import Run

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


def phonemise(runs: Sequence[Run], language: str) -> Phonemes:
    return words.phonemise(runs, ESPEAK_VOICES.get(language, "en")).respelled(_respelled)


def _respelled(phonemes: str) -> str:
    for old, new in SPELLINGS:
        phonemes = re.sub(old, new, phonemes)
    return phonemes
