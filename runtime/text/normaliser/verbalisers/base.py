"""What every language does alike. By itself it serves those with no data, whose voices read figures."""

import functools
import re
from collections.abc import Iterator, Sequence

from ...spans import Aligned, Span
from ..classes import Class, Code, Date, Fraction, Number, Ordinal, Series, Word
from ..locales import Locale
from ..notations import codes
from ..tagger import Context, Notation, tag

# Latin words must not run into their neighbours: "MP3" is "MP three".
RUN_TOGETHER = re.compile(r"[A-Za-zÀ-ÖØ-ɏ\d%&+=<>×÷#@)][A-Za-zÀ-ÖØ-ɏ]")


class Verbaliser:
    variants: Sequence[Notation[str]] = ()
    notations: Sequence[Notation[Class]] = ()

    def __init__(self, locale: Locale) -> None:
        self.locale, self.words = locale, locale.words
        idioms = [
            Notation(pattern, functools.partial(_idiom, words))
            for pattern, words in locale.data["idioms"].items()
        ]
        self._notations: Sequence[Notation[Class]] = (
            (codes.keys, *idioms, *self.notations) if self.notations else ()
        )

    def normalised(self, text: Aligned, home: str = "") -> Aligned:
        plain = tag(text.text, self.variants, self.locale)
        text = text.replaced(Span(at.start, at.end, variant) for at, variant in plain)
        return text.replaced(self.edits(text.text))

    def edits(self, text: str) -> Iterator[Span[str]]:
        tagged = list(tag(text, self._notations, self.locale))
        last, end = "", 0
        for index, (at, value) in enumerate(tagged, 1):
            last, end = text[end : at.start][-1:] or last, at.end
            words = self.said(value, at)
            words = " " * bool(RUN_TOGETHER.match(last + words[:1])) + words
            is_followed = index == len(tagged) or tagged[index][0].start > end
            words += " " * bool(is_followed and RUN_TOGETHER.match(words[-1:] + text[end : end + 1]))
            last = words[-1:] or last
            yield Span(at.start, end, words)

    def said(self, value: Class, at: Context) -> str:
        """Its words. Each figure in its phrase is read in the light of the text around that."""
        before, after = at.sides
        phrase = self.phrase(value, at)
        whole, start = before + phrase + after, len(before)
        words = []
        for found in self.locale.compile("{irregular}|{number}").finditer(whole, start, start + len(phrase)):
            words += [whole[start : found.start()], self.figure(Context(self.locale, whole, *found.span()))]
            start = found.end()
        return "".join(words) + whole[start : len(whole) - len(after)]

    def phrase(self, value: Class, at: Context) -> str:
        """Its words, among which figures may be left."""
        match value:
            case str():
                return value
            case Word(name, parts):
                return self.words[name].format(*parts)
            case Series(parts, joint):
                return self.words[joint].join(self.number(part) if part != "x" else part for part in parts)
            case Code(text, "characters"):
                names = (self.number(char) if char.isdecimal() else char.upper() for char in text)
                return " ".join(self.locale.symbols.get(name, name) for name in names if name.strip())
            case Code(text, style):
                groups = re.split(r"[-–·. ()（）]+", text)
                said = (self.words["between"].join(self._characters(each, style)) for each in groups if each)
                return self.words["dot" if style == "address" else "pause"].join(said)
            case Ordinal(figures):
                return self.words["ordinal"].format(figures)
            case Number([amount]):
                return amount.figures
            case Fraction(whole, top, bottom):
                return f"{whole} {top}⁄{bottom}".strip()
            case Date(year, month, day):
                return ".".join(filter(None, (day, month, year)))
        return at.written

    def figure(self, at: Context) -> str:
        return self.number(at.written)

    def number(self, figures: str) -> str:
        """As it is said by itself."""
        return figures

    def digit(self, figure: str, style: str) -> str:
        return self.number(figure)

    def _characters(self, group: str, style: str) -> Iterator[str]:
        """Letters stay together, as they were written."""
        for part in re.findall(r"[^\W\d]+|.", group):
            yield self.digit(part, style) if part.isdecimal() else self.words.get(f"key {part}", part)


def _idiom(words: str, at: Context, *groups: str) -> str:
    return words.format(*groups)
