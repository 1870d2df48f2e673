"""Which characters stay, and the marks that carry structure from one stage to the next."""

import unicodedata
from collections.abc import Iterable, Iterator

import regex

# Marks are Unicode noncharacters, which `printable` removes from the user's text.
BLOCK, CELL, PAUSE = "\ufdd0", "\ufdd1", "\ufdd2"  # PAUSE is followed by PAUSE_DIGITS of milliseconds
PAUSE_DIGITS = 5
PARAGRAPH, SCENE, QUOTE, UNQUOTE = "\ufdd3", "\ufdd4", "\ufdda", "\ufddb"
FLUSH = "\ufdd9"  # as a piece of text by itself: speak what is waiting
BREAKS = BLOCK + PARAGRAPH + SCENE + FLUSH  # each ends a sentence
FIRST_PHRASE, FIRST_STYLE = 0xF0000, 0x100000  # the private-use planes, which `printable` removes too
LONGEST_PAUSE = 10.0  # seconds
SOUND_NAMES = (
    "laughter breath quick_breath sigh cough lipsmack mn noise vocalized-noise hissing clucking accent"
)
SOUNDS = {f"[{name}]": chr(0xFDE0 + index) for index, name in enumerate(SOUND_NAMES.split())}
TAGS = SOUNDS | {"<strong>": "\ufdd5", "</strong>": "\ufdd6", "<laughter>": "\ufdd7", "</laughter>": "\ufdd8"}
SOUND_MARKS, TAG_MARKS = "".join(SOUNDS.values()), "".join(TAGS.values())

KANA = r"\p{Hiragana}\p{Katakana}ーｰﾞﾟ"
UNSPACED = rf"\p{{Han}}{KANA}〆"  # scripts that put no space between words
CJK = rf"{UNSPACED}\p{{Hangul}}"
CJK_PUNCTUATION = "，。、！？：；（）「」『』《》〈〉【】"
SLICE = 4096

INVISIBLE = regex.compile(r"[[\p{C}\p{VS}\u3164\uffa0\ufffc\ufffd]--[\n\x1b\u200c]]", regex.V1)
BLANK = regex.compile(
    r"[\t\p{Zs}\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\u2500-\u25ca\u25cc-\u2775\u2794-\u27bf]"
)
NEWLINE = regex.compile(r"\r\n?|\x85|\u2028|\v")
BEFORE_CLEANING = str.maketrans({"\f": "\n\n", "\u2029": "\n\n", "‼": "!!", "⁉": "!?"})
# NFKC on everything would turn ² into 2 and ½ into 1⁄2, and flatten the punctuation that paces CJK.
FOLDABLE = regex.compile(
    r"[[\uff01-\uffee\ufe50-\ufe6b\ufb00-\ufb06\u2e80-\u2fdf\U0001d400-\U0001d7ff]--[，！？：；（）]]+",
    regex.V1,
)
IN_WIDE_NUMBER = regex.compile(r"(?<=\d)：(?=\d)|(?<=[０-９])，(?=[０-９]{3}(?!\d))")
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
        (r"\s+", " "),
        (rf"^[\s{CELL},，、;；:：。!?！？”」』）)]+|[\s{CELL}]+$", ""),
        (rf"(?<=[,.;:!?，。；：！？]) *{CELL}[ {CELL}]*", " "),
        (rf"{CELL}[ {CELL}]*", ", "),
        (" +", " "),
        (rf" (?=[,.!?;:]+(?: |$)|[{CJK_PUNCTUATION}])|(?<=[{CJK_PUNCTUATION}]) ", ""),
        (r"([\p{P}\p{S}])\1{3,}(?!\d)", r"\1\1\1"),
        (rf"([{SOUND_MARKS}] ?){{4,}}", r"\1\1\1"),
    ]
]
SOUND_BETWEEN_WORDS = regex.compile(
    rf"(?<=[^\s{CJK}\p{{P}}{TAG_MARKS}])([{TAG_MARKS}]*[{SOUND_MARKS}])(?=[{TAG_MARKS}]*[^\W{CJK}])"
)


def printable(text: str) -> str:
    """Without control characters, and with a space for each emoji or ornament."""
    return INVISIBLE.sub("", BLANK.sub(" ", NEWLINE.sub("\n", text).translate(BEFORE_CLEANING)))


def printable_pieces(pieces: Iterable[str]) -> Iterator[str]:
    """The same for text in pieces, a slice at a time. A newline precedes each FLUSH, and the end."""
    last = ""
    for piece in pieces:
        if piece == FLUSH:
            yield ("" if last in ("\r", "\n") else "\n") + FLUSH
            last = "\n"
            continue
        for start in range(0, len(piece), SLICE):
            part = piece[start : start + SLICE]
            yield printable(part.removeprefix("\n") if last == "\r" else part)
            last = part[-1]
    yield "\n"


def tidy(sentence: str) -> str:
    """Fold wide forms, disarm control tokens and even out the spacing."""
    for pattern in (IN_WIDE_NUMBER, FOLDABLE):
        sentence = pattern.sub(lambda found: unicodedata.normalize("NFKC", found[0]), sentence)
    sentence = unicodedata.normalize("NFC", sentence)
    for pattern, replacement in TIDYING:
        sentence = pattern.sub(replacement, sentence)
    sentence = SOUND.sub(lambda found: SOUNDS[found[0].casefold()], sentence)
    return SOUND_BETWEEN_WORDS.sub(r"\1 ", sentence).strip()


def columns(text: str) -> int:
    """Its width in a terminal or a wrapped file, where a Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))
