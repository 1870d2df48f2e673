"""English: espeak's IPA, respelled in the phonemes that Kokoro was trained on."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial

from ...phonemes import words
from ...phonemes.sounds import Phonemes
from ...text import Run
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


def phonemise(runs: Sequence[Run], *, british: bool = False) -> Phonemes:
    said = words.phonemise(runs, "en" if british else "en-us").respelled(partial(_respelled, british))
    # espeak passes over a mark with no word before it, as when a run follows one in another language.
    opening = MARKS.get(runs[0].text.lstrip()[:1], "")
    return said._replace(text=(opening + said.text if opening[:1] in ",.!?:;" else said.text).strip())


@lru_cache(maxsize=4096)
def _respelled(british: bool, phonemes: str) -> str:
    phonemes = phonemes.replace("c\u0327", "ç")
    for old, new in (BRITISH if british else AMERICAN) + BOTH:
        phonemes = re.sub(old, new, phonemes)
    return phonemes
