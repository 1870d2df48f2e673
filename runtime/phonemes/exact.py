"""Sounds that are given in IPA rather than read: a writer's own, or those that espeak has no spelling for."""

import re
import unicodedata

from ..text import Run

OPEN, CLOSE = "\ufdee", "\ufdef"  # noncharacters, which no user's text holds
EXACT = re.compile(f"{OPEN}([^{CLOSE}]*){CLOSE}")
VOWELS = "aeiouyæøœɐɑɒɔɘəɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏᵻ"
# From the IPA of dictionaries and keyboards to espeak's, in order. It marks stress on the vowel.
ANY_LANGUAGE = (
    (r"[/\[\].·()‿\u035c\u0361\u032f]", ""),
    ("['’]", "ˈ"),
    (",", "ˌ"),
    (":", "ː"),
    ("g", "ɡ"),
    ("ʧ", "tʃ"),
    ("ʤ", "dʒ"),
    ("ʦ", "ts"),
    ("ʣ", "dz"),
    (f"([ˈˌ])([^{VOWELS} ]+)", r"\2\1"),
    (f"(?<![^ ])([^{VOWELS} ˈˌ]*)(?=[{VOWELS}][^ ˈˌ]*(?![^ ]))", r"\1ˈ"),  # a word with no stress marked
)
ENGLISH = (
    ("r", "ɹ"),
    ("ɫ", "l"),
    ("ɝː?|ɜ˞", "ɜː"),
    ("ə˞", "ɚ"),
    ("t\u032c", "ɾ"),
    ("[ʰ\u031a]", ""),
    ("e(?![ɪiəː])", "ɛ"),
)


def exact(phonemes: str) -> str:
    """Text that `espeak.phonemise` gives back as these phonemes."""
    return f"{OPEN}{phonemes}{CLOSE}"


def with_ipa(run: Run, language: str) -> str:
    """A run's text, in which its IPA, if it has any, stands for its words."""
    if not run.ipa:
        return run.text
    ipa = unicodedata.normalize("NFD", run.ipa.strip())
    for old, new in ANY_LANGUAGE + (ENGLISH if language.startswith("en") else ()):
        ipa = re.sub(old, new, ipa)
    return f" {exact(ipa)} " if run.text != run.text.strip() else exact(ipa)
