"""English sounds in three notations: the CMU dictionary's ARPAbet, IPA, and a rough respelling."""

import regex

# ARPAbet: its respelling, its IPA, and other IPA that is nearest to it.
TABLE = """
    AA ah ɑː ɑ ɒ a aː, AE a æ, AH uh ʌ ə ɐ, AO aw ɔː ɔ, AW ow aʊ, AY igh aɪ, EH eh ɛ e,
    ER er ɜː ɚ ɝ ɜ ɜːɹ ɜːr, EY ay eɪ eː, IH i ɪ ᵻ ɨ, IY ee iː i, OW oh oʊ əʊ o oː, OY oy ɔɪ, UH uu ʊ,
    UW oo uː u, B b b, CH ch tʃ ʧ, D d d, DH th ð, F f f, G g ɡ g, HH h h, JH j dʒ ʤ, K k k, L l l ɫ,
    M m m, N n n, NG ng ŋ, P p p, R r ɹ r, S s s, SH sh ʃ, T t t ɾ ʔ, TH th θ, V v v, W w w ʍ, Y y j,
    Z z z, ZH zh ʒ
"""
SOUNDS = {name: rest for name, *rest in map(str.split, TABLE.split(","))}
NAMES = {ipa: name for name, (_, *forms) in SOUNDS.items() for ipa in forms}
STRESSES = {"1": "ˈ", "2": "ˌ"}
UNSTRESSED = {"AH0": "ə", "ER0": "ɚ", "IY0": "i"}
IPA_SOUND = regex.compile(r"\L<sounds>|.", sounds=list(NAMES))
UNSOUNDED = regex.compile(r"[.‿ʰ\p{M}]")


def to_ipa(phones: list[str]) -> str | None:
    """None if one of them is no phone."""
    if not all(phone.rstrip("012") in SOUNDS for phone in phones):
        return None
    return "".join(
        UNSTRESSED.get(phone) or STRESSES.get(phone[-1], "") + SOUNDS[phone.rstrip("012")][1]
        for phone in phones
    )


def from_ipa(word: str) -> list[str] | None:
    """One word's phones, with each vowel's stress. None if English lacks one of its sounds."""
    phones = []
    stress = "0" if any(mark in word for mark in STRESSES.values()) else "1"
    for sound in IPA_SOUND.findall(UNSOUNDED.sub("", word)):
        if sound in STRESSES.values():
            stress = "1" if sound == "ˈ" else "2"
        elif sound not in NAMES:
            if sound != "ː":
                return None
        elif NAMES[sound][0] not in "AEIOU":
            phones.append(NAMES[sound])
        elif sound in ("ə", "ɚ") and "ˈ" not in word:
            phones.append(NAMES[sound] + "0")
        else:
            phones.append(NAMES[sound] + stress)
            stress = "0"
    return phones


def respelled(ipa: str) -> str:
    """Letters that sound about so, for phonemes that came with no written word."""
    words = [from_ipa(word) for word in ipa.split()]
    if not all(words):
        return ipa
    return " ".join("".join(SOUNDS[phone.rstrip("012")][0] for phone in word or ()) for word in words)
