"""Japanese: Open JTalk's pronunciation in katakana, respelled in the IPA that Kokoro was trained on."""

import re
import unicodedata

from ...phonemes.sounds import Phonemes, Sound
from ...text import kana
from .marks import mark_for

VOWELS = "aiɯeo"
ROWS = {
    "": "アイウエオ", "k": "カキクケコ", "ɡ": "ガギグゲゴ", "s": "サシスセソ", "ʣ": "ザジズゼゾ",
    "t": "タチツテト", "d": "ダヂヅデド", "n": "ナニヌネノ", "h": "ハヒフヘホ", "b": "バビブベボ",
    "p": "パピプペポ", "m": "マミムメモ", "j": "ヤ_ユ_ヨ", "ɾ": "ラリルレロ",
    "β": "ワ____", "v": "ヷヸヴヹヺ",
}  # fmt: skip
IRREGULAR = {
    "シ": "ɕi", "ジ": "ʥi", "チ": "ʨi", "ヂ": "ʥi", "ニ": "ɲi", "ヒ": "çi", "フ": "ɸɯ",
    "ス": "sɨ", "ズ": "zɨ", "ツ": "ʦɨ", "ヅ": "zɨ", "ヰ": "i", "ヱ": "e", "ヲ": "o",
    "ヮ": "βa", "ヵ": "ka", "ヶ": "ke", "ッ": "ʔ", "ン": "ɴ", "ー": "ː",
}  # fmt: skip
SMALL = dict(zip("ァィゥェォャュョ", ("a", "i", "ɯ", "e", "o", "ja", "jɯ", "jo"), strict=True))
PALATALS = "ɕʥʨɲçj"
NASALS = {"m": "mpb", "ŋ": "kɡ", "ɲ": "ɲʨʥ", "n": "ntdɾz"}  # ン takes the place of the consonant after it
UNVOICED = "’"  # Open JTalk's mark on a whispered vowel; Kokoro whispers them unasked
MORA = re.compile(rf"[^ッンー{''.join(SMALL)}][{''.join(SMALL)}]|.")
KATAKANA = re.compile(f"[ァ-ヺー{UNVOICED}]+")


def phonemise(text: str, *, follows_word: bool = False) -> Phonemes:
    phonemes, sounds, unread = "", [], []
    # A particle is known by the word before it, so a noun stands in for one in another language.
    words = kana.analyse(f"机{text}")[1:] if follows_word and text[:1] in "はへ" else kana.analyse(text)
    for word in words:
        if KATAKANA.fullmatch(word["pron"]):
            ending = word["pos"] == "助動詞" and not word["pron"].startswith(
                ("デス", "デシ", "マス", "マシ", "マセ")
            )
            sounds.append(Sound(word["string"], katakana_ipa(word["pron"])))
            phonemes += ("" if ending else " ") + sounds[-1].phonemes
            continue
        for character in unicodedata.normalize("NFKC", word["string"]):
            mark = mark_for(character)
            phonemes += mark or " "
            unread += [] if mark else [character]
    return Phonemes(re.sub(" (?=[ʔː])|(?<=ʔ) ", "", phonemes), sounds, unread)


def katakana_ipa(word: str) -> str:
    ipa = "".join(map(_mora_ipa, MORA.findall(word.replace(UNVOICED, ""))))
    for nasal, consonants in NASALS.items():
        ipa = re.sub(f"ɴ(?=[{consonants}])", nasal, ipa)
    return ipa


def _mora_ipa(mora: str) -> str:
    """One kana, or one and the small kana that replaces its vowel."""
    if mora in SMALL:
        return SMALL[mora]
    regular = (consonant + VOWELS[row.index(mora[0])] for consonant, row in ROWS.items() if mora[0] in row)
    ipa = IRREGULAR.get(mora[0]) or next(regular)
    consonant, vowel = ipa[:-1], ipa[-1]
    glide = False
    if len(mora) == 2:
        small = SMALL[mora[1]]
        if small == vowel or (small, vowel) == ("ɯ", "ɨ"):
            return _mora_ipa(mora[0]) + "ː"
        glide = small.startswith("j") or vowel == "i"
        consonant = consonant or {"i": "j", "ɯ": "β"}.get(vowel, vowel)
        consonant += "ᵝ" if mora[0] in "クグ" and not glide else ""
        vowel = "ɨ" if small == "jɯ" else small[-1]
    if (glide or vowel == "i") and consonant and consonant[-1] not in PALATALS + "βᵝ":
        consonant += "ʲ"
    return consonant + vowel
