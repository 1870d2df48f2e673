"""Which characters stay, and in what form."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import regex

from .spans import Aligned
from .tokens import SOUNDS, Break, Token

FLUSH = "\ufdd9"  # as a piece of text by itself: speak what is waiting

KANA = r"\p{Hiragana}\p{Katakana}ーｰﾞﾟ"
UNSPACED = rf"\p{{Han}}{KANA}〆"  # scripts that put no space between words
CJK = rf"{UNSPACED}\p{{Hangul}}"
CJK_PUNCTUATION = "，。、！？：；（）「」『』《》〈〉【】"
SLICE = 4096

INVISIBLE = regex.compile(r"[[\p{C}\p{VS}\u3164\uffa0\ufffc\ufffd]--[\t\n\x1b\u200c]]", regex.V1)
BLANK = regex.compile(
    r"(?![✓✗])[\p{Zs}\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u2500-\u25ca\u25cc-\u2775\u2794-\u27bf]"
    r"|(?<![\p{L}\p{Nd}%)✓✗])\t"  # after a word, a tab may end a cell
)
NEWLINE = regex.compile(r"\r\n?|\x85|\u2028|\v")
BEFORE_CLEANING = str.maketrans(
    {"\f": "\n\n", "\u2029": "\n\n", "‼": "!!", "⁉": "!?"}
    | dict.fromkeys("✅✔☑", "✓")
    | dict.fromkeys("❌❎✘☒☐✖✕", "✗")
)
# NFKC on everything would turn ² into 2 and ½ into 1⁄2, and flatten the punctuation that paces CJK.
FOLDABLE = regex.compile(
    r"[[\uff01-\uffee\ufe50-\ufe6b\ufb00-\ufb06\u2e80-\u2fdf\U0001d400-\U0001d7ff]--[，！？：；（）]][ﾞﾟ]?",
    regex.V1,
)
IN_WIDE_NUMBER = regex.compile(r"(?<=\d)：(?=\d)|(?<=[０-９])，(?=[０-９]{3}(?!\d))")
DECOMPOSED = regex.compile(r"(?=.?\P{NFC_QC=Yes}|.\p{M})\X")
SOUND = regex.compile("|".join(map(regex.escape, SOUNDS)), regex.I | regex.A)
# A model would obey these.
CONTROL_TOKEN = regex.compile(r"(?i)<\|[^\s<>|]{0,40}\|>|</?endof(?:prompt|text)>|<\||\|>")
TIDYING = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in [
        (
            r"\x1b(?:\[[\d;]*[A-Za-z])?|(?<!\p{Arabic})\u200c",
            "",
        ),  # terminal colours; Persian needs its non-joiner
        (r"(?<=[〇一二三四五六七八九]○*)○|○(?=○*[一二三四五六七八九])", "〇"),  # the circle as a zero
        (r"○|[\d#*]?\u20e3", " "),  # and as a bullet; keycap emoji
        (CONTROL_TOKEN.pattern, " "),
        (r"(?|</?(\p{L}[\w-]{0,40})>|(?<![A-Za-z\d])<(\p{L}[\w -]{0,40}\w)>)", r" \1 "),  # <name>
        (
            rf"(?i){SOUND.pattern}|(?<!^ *|[,:;?，：] *)[✓✗]|[✓✗](?! *(?:,|$))",
            " ",
        ),  # a check mark only as a whole cell
        (r"\s{2,}|[^\S ]", " "),
        (r"^[\s,，、;；:：。!?！？”」』）)]+", ""),
        (rf" (?=[,.!?;:]+(?: |$)|[{CJK_PUNCTUATION}])|(?<=[{CJK_PUNCTUATION}]) ", ""),
        (r"([\p{P}\p{S}])\1{3,}(?!\d)", r"\1\1\1"),
    ]
]


def printable(text: str, last: str = "") -> str:
    """Without control characters, and with a space for each emoji or ornament. `last` is what came before."""
    text = INVISIBLE.sub("", NEWLINE.sub("\n", text).translate(BEFORE_CLEANING))
    return BLANK.sub(" ", last + text)[len(last) :]


def printable_pieces(pieces: Iterable[str]) -> Iterator[Token]:
    """The same for text in pieces, a slice at a time. A newline precedes each flush, and the end."""
    last, typed = "", ""
    for piece in pieces:
        if piece == FLUSH:
            yield from ("" if last == "\n" else "\n", Break.FLUSH)
            last = typed = "\n"
            continue
        for start in range(0, len(piece), SLICE):
            part = piece[start : start + SLICE]
            yield (text := printable(part.removeprefix("\n") if typed == "\r" else part, last))
            last, typed = text[-1:] or last, part[-1]
    yield "\n"


def tidied(text: Aligned) -> Aligned:
    """Fold wide forms, disarm control tokens and even out the spacing."""
    for pattern, form in ((IN_WIDE_NUMBER, "NFKC"), (FOLDABLE, "NFKC"), (DECOMPOSED, "NFC")):
        text = text.sub(pattern, partial(_in_form, form))
    for pattern, replacement in TIDYING:
        text = text.sub(pattern, replacement)
    return text.strip()


def tidy(text: str) -> str:
    return tidied(Aligned.of(text)).text


def _in_form(form: Any, found: regex.Match[str]) -> str:
    return unicodedata.normalize(form, found[0])


def columns(text: str) -> int:
    """Its width in a terminal or a wrapped file, where a Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))
