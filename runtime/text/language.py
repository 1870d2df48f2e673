"""Which language a sentence is in, and each run of it."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Any

import regex

from ..errors import BadInput
from .characters import CJK, CJK_PUNCTUATION, KANA, UNSPACED
from .latin import identify

LANGUAGES = ("zh", "en", "ja", "yue", "ko")
CJK_LANGUAGES = ("zh", "ja", "yue", "ko")
ALIASES = {
    **dict.fromkeys(("zh-hk", "zh-mo", "zh-hant-hk", "zh-hant-mo", "zh-yue", "cantonese"), "yue"),
    **dict.fromkeys(("cmn", "cn", "zho", "chinese", "mandarin"), "zh"),
    **dict.fromkeys(("jp", "jpn", "japanese"), "ja"),
    **dict.fromkeys(("kr", "kor", "korean"), "ko"),
    **dict.fromkeys(("eng", "english"), "en"),
    "": "auto",
}
TAG = regex.compile(r"(?:[a-z]{2,10}(?:-[a-z\d]{1,8}){0,4})?")
SCRIPTS = {"Cyrillic": "ru", "Greek": "el", "Arabic": "ar", "Hebrew": "he", "Devanagari": "hi", "Thai": "th"}
# The other languages of each of those scripts.
ALSO_WRITTEN = {"ru": "be bg kk ky mk mn sr tt uk uz", "ar": "fa ku ps ur", "hi": "mr ne"}
NOT_LATIN = {*CJK_LANGUAGES, *SCRIPTS.values(), *" ".join(ALSO_WRITTEN.values()).split()} - {"ku", "sr", "uz"}

# A lone Greek letter is a symbol, as in 5 μm.
STRETCH = regex.compile(
    rf"(?P<han>[{UNSPACED}]+)|(?P<ko>\p{{Hangul}}+)|"
    + "|".join(rf"(?P<{code}>\p{{{name}}}{{{2 if code == 'el' else 1},}})" for name, code in SCRIPTS.items())
)
HAS_CJK = regex.compile(f"[{CJK}]")
WIDE_MARK = regex.compile("[，。、！？]")
HAS_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
KANA_OR_HAN = regex.compile(f"[{KANA}]+|[^{KANA}]+")
CANTONESE = regex.compile(
    r"[嘅咗喺哋佢啲嘢冇嚟噉咁嗰㗎喎啱攞搵揾瞓諗睇畀嚿嘥乜]|(?<![咿支])唔(?=\p{Han})|[係系]咪|呢[個个度]|"
    r"(?:^|(?<=[\W你我]))(?:點解|邊[個度]|而家(?![庭長长人里裡中鄉乡具務务]))"
)
MANDARIN = regex.compile("[的了是們们這这那吗嗎没沒]")
# Chinese, though Japanese has each of the characters.
CHINESE_WORDS = regex.compile(r"[們麼嗎很]|這\p{Han}|[早晚]上好|大家好|謝謝|(?<![排利自])[我他][是的]|我在")
RARE_KANJI = "剝頰塡噓嚙搔摑繫蟬顚鷗"  # Japanese, though its legacy character set lacks them
PHRASE = regex.compile(rf"[^{CJK_PUNCTUATION}“”]+|.", regex.S)
LATIN = regex.compile(r"\p{Latin}")
LATIN_WORD = regex.compile(
    r"(?<![\p{Latin}\d/°'’]|\d (?=\p{Latin}{1,3}(?!\p{Latin})))\p{Latin}++(?![\d$])"
)  # not a unit or code
NUMBER_AT_START = regex.compile(r"\d[\d.,:%]*(?= )")
NUMBER_AT_END = regex.compile(r"(?<= )[^\s\p{Latin}]*\d%?$")
LATIN_STRETCH = regex.compile(rf"(\p{{Latin}}(?:[^{CJK}{CJK_PUNCTUATION}]*\p{{Latin}})?)")


def normalise_language(
    tag: str, others: set[str] | None, advice: Callable[[str], dict[str, Any]] | None = None
) -> str:
    """`zh-CN` as `zh`. `others` are the further languages that are allowed; None allows any.

    `advice` gives the remedy that installs a voice for a language.
    """
    remedy = {}
    typed = unicodedata.normalize("NFKC", tag) if isinstance(tag, str) else "?"  # an IME may give full width
    full = typed.strip().lower().replace("_", "-")
    if TAG.fullmatch(full):
        first = full.partition("-")[0]
        code = ALIASES.get(full) or ALIASES.get(first, first)
        if code in ("auto", *LANGUAGES) or (len(code) in (2, 3) if others is None else code in others):
            return code
        if advice and len(code) in (2, 3):
            remedy = advice(code)
    known = ", ".join(["auto", *LANGUAGES, *sorted((others or set()) - set(LANGUAGES))])
    raise BadInput("unknown_language", tag=str(tag)[:40], known=known, field="language", **remedy)


@dataclass(frozen=True)
class Languages:
    """One sentence's languages."""

    main: str
    han: str  # of Han characters that give no clue themselves
    chinese: str  # zh or yue
    latin: str
    home: str = ""  # the voice's or the request's; it settles what a script or a sign leaves open

    def runs(self, text: str) -> list[tuple[str, str]]:
        """Text and language. Numbers, units and stray names stay with the words around them."""
        parts: list[tuple[str, str]] = []
        at, previous = 0, None
        for found in STRETCH.finditer(text):
            stretch = self._stretch(found)
            parts += self._gap(text[at : found.start()], previous, stretch[0][1]) + stretch
            at, previous = found.end(), stretch[-1][1]
        return merge(parts + self._gap(text[at:], previous, None))

    def _stretch(self, found: regex.Match[str]) -> list[tuple[str, str]]:
        text, kind = found[0], str(found.lastgroup)
        if kind != "han":
            return [(text, self.home if self.home in ALSO_WRITTEN.get(kind, "").split() else kind)]
        unmarked = "ja" if HAS_KANA.search(text) else self.han
        return [(part, self.chinese if _is_chinese(part) else unmarked) for part in KANA_OR_HAN.findall(text)]

    def _gap(self, text: str, before: str | None, after: str | None) -> list[tuple[str, str]]:
        """Latin words, numbers and punctuation between two stretches of other scripts."""
        parts: list[tuple[str, str]] = []
        for found in PHRASE.finditer(text):
            phrase = found[0]
            left, right = before if found.start() == 0 else None, after if found.end() == len(text) else None
            if not any(map(str.isalnum, phrase)) and (parts or before):
                parts.append((phrase, parts[-1][1] if parts else str(before)))
            elif self._is_latin(phrase):
                parts += self._with_touching_numbers(phrase, left, right)
            else:
                parts.append((phrase, right or left or self.main))
        return parts

    def _is_latin(self, phrase: str) -> bool:
        words = LATIN_WORD.findall(phrase)
        if self.main not in CJK_LANGUAGES:
            return bool(words)
        return len(words) > 1 and any(len(word) > 1 and word.islower() for word in words)

    def _with_touching_numbers(
        self, phrase: str, left: str | None, right: str | None
    ) -> list[tuple[str, str]]:
        """A Latin phrase gives up a number that touches another script, as in "open the app 3次"."""
        start = found.end() if left and (found := NUMBER_AT_START.match(phrase)) else 0
        end = found.start() if right and (found := NUMBER_AT_END.search(phrase)) else len(phrase)
        return [(phrase[:start], left or ""), (phrase[start:end], self.latin), (phrase[end:], right or "")]


class Detector:
    """Takes a text's sentences in order: one with no clue of its own follows those before it."""

    def __init__(self, requested: str, hint: str | None, spoken: Iterable[str] = ()) -> None:
        """`spoken` are the languages that the voices to choose from speak."""
        self._requested = requested
        self._preferred = (hint or "auto") if requested == "auto" else requested
        self.latin = "en" if self._preferred in ("auto", *LANGUAGES) else self._preferred
        self._choices = frozenset(spoken) - NOT_LATIN if requested == "auto" else frozenset()
        self._last: str | None = None
        self._last_han: str | None = None

    def detect(self, sentence: str) -> Languages:
        chinese = self._chinese(sentence)
        if not HAS_CJK.search(sentence):
            self.latin = identify(sentence, self.latin, self._choices)
        draft = Languages(self.latin, self._han(sentence, chinese), chinese, self.latin, self._preferred)
        votes: Counter[str] = Counter()  # in half characters; of equals, the voice's or else the first wins
        for text, language in draft.runs(sentence):
            if language == self.latin:  # names turn up in any language, so they count for less
                votes[language] += sum(3 if word.islower() else 1 for word in LATIN_WORD.findall(text))
            votes[language] += sum(2 * len(found[0]) for found in STRETCH.finditer(text))
        votes = +votes
        if self._requested in votes or (self._requested != "auto" and _is_open(sentence, votes)):
            main = self._requested
        elif votes and not (_is_open(sentence, votes) and (self._last or self._preferred) in CJK_LANGUAGES):
            main = max(votes, key=lambda language: (votes[language], language == self._preferred))
            main = self._last = draft.han if main in ("ja", chinese) and draft.han in votes else main
        else:
            main = self._last or self._preferred
        if main in ("zh", "yue", "ja"):
            self._last_han = main
        home = chinese if chinese in votes and self._preferred in ("auto", "en") else self._preferred
        return replace(draft, main=self.latin if main == "auto" else main, home=home)

    def _chinese(self, sentence: str) -> str:
        if self._requested in ("zh", "yue"):
            return self._requested
        marked, mandarin = len(CANTONESE.findall(sentence)), len(MANDARIN.findall(sentence))
        goes_on = self._last_han == "yue" and not mandarin and not any(map(_is_simplified, sentence))
        return "yue" if (marked and marked >= mandarin) or goes_on or self._preferred == "yue" else "zh"

    def _han(self, sentence: str, chinese: str) -> str:
        stretches = [found["han"] for found in STRETCH.finditer(sentence) if found["han"]]
        parts = [part for stretch in stretches for part in KANA_OR_HAN.findall(stretch)]
        surely_chinese = sum(len(part) for part in parts if _is_chinese(part))
        kana = len(HAS_KANA.findall(sentence))
        if self._requested == "ja":
            return "ja"
        if self._requested in ("zh", "yue"):
            return "ja" if kana and not surely_chinese else chinese
        if kana or surely_chinese:
            return "ja" if kana > 2 * surely_chinese else chinese
        is_japanese = any(map(_only_japanese, sentence)) or (self._last_han or self._preferred) == "ja"
        return "ja" if is_japanese else chinese


def _is_open(sentence: str, votes: Counter[str]) -> bool:
    """Could it be in any language? Numbers could: alone, as in "USB 3.0", or after a wide comma."""
    has_few_words = votes["en"] < 3 or bool(WIDE_MARK.search(sentence))
    return not votes or (set(votes) == {"en"} and has_few_words and any(map(str.isdigit, sentence)))


def merge(parts: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Join neighbours of one language."""
    groups = groupby((part for part in parts if part[0]), key=lambda part: part[1])
    return [("".join(text for text, _ in group), language) for language, group in groups]


def _is_chinese(han: str) -> bool:
    return bool(any(map(_only_chinese, han)) or CHINESE_WORDS.search(han) or CANTONESE.search(han))


# The legacy character sets record which forms each country writes.
@lru_cache(maxsize=8192)
def _only_chinese(char: str) -> bool:
    in_chinese = char.encode("gb2312", "ignore") or char.encode("big5", "ignore")
    return bool(in_chinese) and not char.encode("cp932", "ignore") and char not in RARE_KANJI


def _is_simplified(char: str) -> bool:
    return _only_chinese(char) and not char.encode("big5", "ignore")


@lru_cache(maxsize=8192)
def _only_japanese(char: str) -> bool:
    is_common = b"\xb0" <= char.encode("euc_jp", "ignore") < b"\xd0" and char not in "峯"
    return char in "々〆〒" or (
        is_common and not char.encode("gb2312", "ignore") and not char.encode("big5", "ignore")
    )
