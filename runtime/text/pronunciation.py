"""Words whose writer has said how they sound: in other words, in IPA or in pinyin."""

import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import regex

from . import arpabet
from .segment import Run
from .spans import Span
from .tokens import Phrase

TONES = {"\u0304": "1", "\u0301": "2", "\u030c": "3", "\u0300": "4"}
IPA_LETTER = r"[\u0250-\u02afˈˌːθðŋæ]"
IPA = regex.compile(r"[\p{Ll}\p{Lm}\p{M}\u01c0-\u01c3˥-˩˞.‿ ]{1,200}")
HAN = regex.compile(r"\p{Han}")
TONED = "āáǎàēéěèīíǐìōóǒòūúǔùǖǘǚǜ"
INITIAL = regex.compile(r"[zcs]h|[b-df-hj-np-tw-z]")
INLINE = regex.compile(
    r"(?P<phones>(?:\[[A-Z]{1,2}[012]?\]){2,60})"
    rf"|(?P<marks>(?:\[[a-zü{TONED}]{{1,5}}\]){{1,60}})"
    rf"|(?<![\w/])/(?P<ipa>(?=[^/]{{0,60}}{IPA_LETTER})[^/\s][^/]{{0,60}})/(?![A-Za-z\d])"
    rf"|(?P<han>(?<!\p{{Han}})\p{{Han}}++)[(（](?P<gloss>[\p{{Latin}}1-5' ]{{2,60}})[)）]"
    r"|(?<![\p{Latin}\d./_-])(?:(?P<numbered>[a-zü]{2,6}[1-5](?: ?[a-zü]{1,6}[1-5]){0,30})"
    rf"|(?P<toned>[a-zü]{{0,20}}[{TONED}][a-zü{TONED}]{{0,20}}))(?![\p{{Latin}}\d]|\.\w)"
)


def from_ipa(written: str, ipa: str) -> Phrase | None:
    ipa = " ".join(ipa.strip().strip("/[]").replace("'", "ˈ").replace(":", "ː").split())
    if not IPA.fullmatch(ipa):
        return None
    return Phrase(
        written or ipa, written if any(map(str.isalnum, written)) else arpabet.respelled(ipa), ipa=ipa
    )


def from_arpabet(written: str, phones: str) -> Phrase | None:
    ipa = arpabet.to_ipa(phones.upper().split())
    return from_ipa(written, ipa) if ipa else None


def from_pinyin(written: str, pinyin: str) -> Phrase | None:
    """Tones are numbers or marks. A syllable that has no homophone keeps its character, or loses its tone."""
    if not (syllables := _syllables(pinyin)):
        return None
    own = written if len(HAN.findall(written)) == len(written) == len(syllables) else ""
    spoken = "".join(
        _homophone(syllable) or own[at : at + 1] or _table()[syllable[:-1]].replace("-", "")[:1] or "啊"
        for at, syllable in enumerate(syllables)
    )
    return Phrase(written or pinyin, spoken, pinyin=" ".join(syllables))


def from_reading(word: str, reading: str) -> Phrase:
    """A lexicon's reading: IPA, pinyin, or else ordinary words."""
    exact = None
    if regex.fullmatch(rf"/.+/|\[.*{IPA_LETTER}.*\]|.*[ˈˌː].*", reading):
        exact = from_ipa(word, reading)
    elif HAN.search(word) or len(regex.findall(r"[a-zü][1-5]", reading)) > 1:
        exact = from_pinyin(word, reading)
    return exact or Phrase(word, reading)


def has_homophones(run: Run) -> bool:
    """Does its text sound just as its phonemes do?"""
    return bool(run.pinyin) and run.text == "".join(map(_homophone, run.pinyin.split()))


def phrases_in(sentence: str, keep: Callable[[str], bool]) -> Iterator[Span[Phrase]]:
    """Pronunciations that are written straight into a sentence."""
    is_chinese = bool(HAN.search(sentence))
    for found in INLINE.finditer(sentence):
        start, written, phrase = found.start(), found[0], None
        if found["phones"] and regex.search(r"\d", written):
            phrase = from_arpabet("", " ".join(regex.findall(r"\w+", written)))
        elif found["marks"] and (is_chinese or not written.isascii()):
            parts = regex.findall(r"\w+", written)
            pinyin = "".join(part if INITIAL.fullmatch(part) else part + " " for part in parts)
            phrase = from_pinyin("", pinyin + "5" * (written.isascii() and len(parts) > 1))
        elif found["ipa"]:
            phrase = from_ipa("", found["ipa"])
        elif found["gloss"] and 0 < (count := len(_syllables(found["gloss"]))) <= len(found["han"]):
            start = found.end("han") - count
            phrase = from_pinyin(found["han"][-count:], found["gloss"])
        elif found["numbered"] or found["toned"]:
            is_sure = len(regex.findall(r"\d", written)) > 1 and " " in written
            is_name = len(written) < 4 and written.isascii()  # as in 树莓派pi4
            phrase = from_pinyin("", written) if is_sure or (is_chinese and not is_name) else None
        if phrase and not keep(written):
            yield Span(start, found.end(), phrase)


def _syllables(pinyin: str) -> list[str]:
    """As in ["lv4", "se4"]. Empty unless all is pinyin and some of it has a tone."""
    letters, tones = "", {}
    for char in (
        unicodedata.normalize("NFD", pinyin.strip().lower()).replace("u\u0308", "v").replace("u:", "v")
    ):
        if char in TONES:
            tones[len(letters) - 1] = TONES[char]
        else:
            letters += char
    letters = regex.sub(r"(?<=[jqxy])v", "u", regex.sub(r"(?<=[ln])ue", "ve", letters))
    if not (tones or regex.search(r"\d", letters)) or not (found := _pattern().fullmatch(letters)):
        return []
    return [
        letters[start:end]
        + (
            number.strip().replace("0", "5")
            or next((tones[at] for at in range(start, end) if at in tones), "5")
        )
        for (start, end), number in zip(found.spans(1), found.captures(2), strict=True)
    ]


def _homophone(syllable: str) -> str:
    return _table()[syllable[:-1]][int(syllable[-1]) - 1].strip("-")


@cache
def _table() -> dict[str, str]:
    lines = Path(__file__).with_name("homophones.txt").read_text("utf-8").splitlines()
    return dict(line.split() for line in lines if not line.startswith("#"))


@cache
def _pattern() -> regex.Pattern[str]:
    """Within a word no syllable starts with a vowel, which leaves one way to cut it."""
    return regex.compile(r"(?:(?!(?<=[a-z])[aeo])(\L<all>)( ?[0-5]|)[ '’-]*+)+", all=list(_table()))
