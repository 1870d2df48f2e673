"""What SSML's tags ask for, and a warning for whatever is not done."""

import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import regex

from ..messages import Message
from .characters import has_words, printable, tidy
from .markup.tags import Tokens
from .pronunciation import from_arpabet, from_ipa, from_pinyin
from .say_as import class_of
from .tokens import Break, Listing, Phrase, Style, Tag, Token

STRENGTHS = {"none": 0.0, "x-weak": 0.1, "weak": 0.25, "medium": 0.5, "strong": 0.75, "x-strong": 1.25}
DURATION = regex.compile(r"\s*(\d+\.?\d*|\.\d+)\s*(ms|s|)\s*", regex.I | regex.A)
USUAL = {"medium": 1.0, "default": 1.0}
LEVELS = {
    "rate": {"x-slow": 0.5, "slow": 0.75, "fast": 1.25, "x-fast": 1.75, **USUAL},
    "volume": {"silent": 0.0, "x-soft": 0.25, "soft": 0.5, "loud": 1.5, "x-loud": 2.0, **USUAL},
}
AMOUNT = regex.compile(r"([+-]?)(\d{1,3}(?:\.\d*)?|\.\d+) ?(%|db|)", regex.A)
NO_CHANGE = regex.compile(r"medium|default|[+-]?0+(?:\.0*)?(?:%|hz|st)")
ALPHABETS = {
    **dict.fromkeys(("pinyin", "py", "x-pinyin", "x-amazon-pinyin", "sapi"), (from_pinyin,)),
    **dict.fromkeys(("cmu", "cmu-arpabet", "arpabet"), (from_arpabet,)),
    "ipa": (from_ipa,),
    "": (from_pinyin, from_ipa),
}
STYLING = ("speak", "voice", "prosody", "lang", "p", "s")
HONOURED = (*STYLING, "break", "phoneme", "say-as", "sub", "w", "strong", "laughter", "a", "br", "h1", "tr")
FOREIGN = regex.compile(r"emphasis|(?:amazon|mstts|google):.+")  # known for SSML even outside <speak>
LONGEST_PAUSE = 10.0  # seconds
LONGEST_PHRASE = 200  # characters
CODE_SKIPPED = Message("code_skipped")


def is_ssml(tag: Tag) -> bool:
    """And not HTML as well."""
    names = ("speak", "voice", "prosody", "lang", "break", "phoneme", "say-as", "laughter")
    return (
        tag.name in names
        or (tag.name == "sub" and "alias" in tag.attributes)
        or bool(FOREIGN.match(tag.name))
    )


class Ssml:
    """Iterates over the tokens, with pauses, styles and phrases in place of the tags."""

    def __init__(self, tokens: Iterable[Token], warn: Callable[[Message], None]) -> None:
        self._tokens, self._warn = Tokens(tokens), warn
        self._open: deque[tuple[str, Style]] = deque(maxlen=50)
        self._style = Style()

    def __iter__(self) -> Iterator[Token]:
        code: list[str] = []  # which is read after all, if the text has nothing else
        has_spoken = False
        for token in self._tokens:
            for part in self._tag(token) if isinstance(token, Tag) else [token]:
                if isinstance(part, Message):
                    self._warn(part)
                elif isinstance(part, Listing):
                    code += [part.text] if has_words(part.text) else []
                else:
                    has_spoken |= isinstance(part, Phrase) or (isinstance(part, str) and has_words(part))
                    yield part
            if code and has_spoken:
                self._warn(CODE_SKIPPED)
                code.clear()
        for line in "".join(code).splitlines():
            yield from (line, Break.LINE)

    def _tag(self, tag: Tag) -> Iterator[Token]:
        in_speak = any(name == "speak" for name, _ in self._open)
        if tag.name in STYLING:
            yield from [Break.LINE] * (tag.name == "s" and in_speak)
            yield from self._restyle(tag)
        elif tag.closes:
            return
        elif tag.name == "break":
            yield round(self._seconds(tag), 3)
        elif tag.name in ("phoneme", "say-as") or (tag.name == "sub" and "alias" in tag.attributes):
            yield from self._phrase(tag)
        elif tag.name not in HONOURED and (in_speak or FOREIGN.match(tag.name)):
            yield Message("tag_ignored", tag=tag.name[:40])

    def _seconds(self, tag: Tag) -> float:
        time, strength = tag.attributes.get("time", "").rstrip("/"), tag.attributes.get("strength", "medium")
        if found := DURATION.fullmatch(time):
            seconds = float(found[1]) / (1 if found[2].lower() == "s" else 1000)
            if seconds > LONGEST_PAUSE:
                self._warn(Message("long_break", most=LONGEST_PAUSE))
            return min(seconds, LONGEST_PAUSE)
        if time or strength not in STRENGTHS:
            self._ignore(tag, "time" if time else "strength")
        return STRENGTHS.get(strength, STRENGTHS["medium"])

    def _restyle(self, tag: Tag) -> list[Style]:
        if tag.opens and (tag.name not in ("p", "s") or "xml:lang" in tag.attributes):
            self._open.append((tag.name, self._styled(tag)))
        elif tag.closes and any(name == tag.name for name, _ in self._open):
            while self._open.pop()[0] != tag.name:
                pass
        before, self._style = self._style, self._open[-1][1] if self._open else Style()
        return [] if self._style == before else [self._style]

    def _styled(self, tag: Tag) -> Style:
        style, values = self._style, {name: value.strip() for name, value in tag.attributes.items()}
        if language := values.pop("xml:lang", "") or values.pop("language", "") or values.pop("lang", ""):
            style = replace(style, language=language)
        if tag.name == "voice" and (voice := values.pop("name", "") or values.pop("gender", "")):
            style = replace(style, voice=voice[:100])
        for name, value in values.items() if tag.name in ("voice", "prosody") else ():
            if name in LEVELS and (level := _level(name, value.lower(), getattr(style, name))) is not None:
                style = replace(style, rate=level) if name == "rate" else replace(style, volume=level)
            elif name != "gender" and not NO_CHANGE.fullmatch(value.lower()):
                self._ignore(tag, name)
        return style

    def _phrase(self, tag: Tag) -> list[Token]:
        content = [] if tag.is_empty else self._tokens.content(tag, LONGEST_PHRASE)
        if content is None:
            return [Message("tag_unclosed", tag=tag.name, most=LONGEST_PHRASE)]
        words = "".join(each if isinstance(each, str) else " " * isinstance(each, Break) for each in content)
        if not (phrase := _phrase_for(tag, words)):
            self._ignore(tag, {"phoneme": "alphabet or ph", "sub": "alias"}.get(tag.name, "interpret-as"))
            self._tokens.put_back(*content)
            return []
        return [" " * words[:1].isspace(), phrase, " " * words[-1:].isspace()]

    def _ignore(self, tag: Tag, attribute: str) -> None:
        self._warn(Message("attribute_ignored", tag=tag.name, attribute=attribute[:40]))


def _level(name: str, value: str, current: float) -> float | None:
    """A label is absolute. An amount is relative to the text around it."""
    if not (found := AMOUNT.fullmatch(value)):
        return LEVELS[name].get(value)
    sign, amount, unit = found[1], float(found[1] + found[2]), found[3]
    if unit == "db":
        return min(current * 10 ** (amount / 20), 100) if name == "volume" else None
    factor = bool(sign) + amount / (100 if unit or name == "volume" else 1)
    return min(current * factor, 100) if factor > 0 or (factor == 0 and name == "volume") else None


def _phrase_for(tag: Tag, words: str) -> Phrase | None:
    written = tidy(words)
    values = {name: printable(value)[:LONGEST_PHRASE] for name, value in tag.attributes.items()}
    alphabet, sounds = values.get("alphabet", "").lower(), values.get("ph", "")
    if tag.name == "say-as":
        form, text = values.get("format", "").lower(), unicodedata.normalize("NFKC", words).strip()
        value = class_of(values.get("interpret-as", "").lower(), form, text)
        return None if value is None else Phrase(written, written, value=None if value == text else value)
    if tag.name == "sub" or alphabet.endswith(("yomigana", "kana")):
        alias = tidy(values.get("alias", sounds))
        return Phrase(written or alias, alias)
    return next(filter(None, (read(written, sounds) for read in ALPHABETS.get(alphabet, ()))), None)
