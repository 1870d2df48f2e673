"""What HTML's tags mean for speech, in a request and in a book alike."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator

import regex

from ..characters import UNSPACED, printable
from ..tokens import TAGS, Break, Effect, Tag, Token
from .asides import BEFORE_A_NOTE, LONGEST_TAIL
from .mathematics import from_mathml, raised
from .tags import Tokens, words_of

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
BLOCKS = """address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form head header html legend li main ol option p pre section select speak summary
    table tbody textarea tfoot thead tr ul"""
INLINE = """a abbr audio b bdi bdo big break button canvas cite code col colgroup del dfn em emphasis font i
    iframe input ins kbd label lang link mark meta noscript phoneme picture prosody q rb ruby s samp say-as
    small source span strike sub sup time tt u var video voice w wbr"""
MARKS: dict[str, Token] = {
    **dict.fromkeys([*HEADINGS, *BLOCKS.split()], Break.PARAGRAPH),
    **dict.fromkeys(INLINE.split(), ""),
    **{"br": Break.LINE, "hr": Break.SCENE, "td": Break.CELL, "th": Break.CELL},
}
UNSPOKEN = ("desc", "metadata", "nav", "rp", "rt", "script", "style", "svg", "template", "title")
UNSPOKEN_TYPES = {"backlink", "cover", "landmarks", "noteref", "pagebreak", "titlepage", "toc"}
UNSPOKEN_CLASS = regex.compile(
    r"(?:page|pg|line|l|verse)[-_]?n(?:um|umber|o|r)|fn-?(?:anchor|ref)|(?:foot|end)?note[-_]?(?:ref|anchor|back)"
    r"|mw-editsection|hidden",
    regex.I,
)
HIDING_STYLE = regex.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", regex.I)
NOTE_MARK = regex.compile(r"(?P<sure>[\[(（〔【](?:注? ?\d{1,4}|[a-z*†‡注])[\])）〕】]|[*†‡]+)|\d{1,4}|[a-z]")
BEFORE_A_BARE_NOTE = regex.compile(rf"[^\s(\[§#–{UNSPACED}-]$")
INITIAL = regex.compile(r"[“‘\"']?\p{Lu}")
NO_DESCRIPTION = regex.compile(
    r"(?i)\s*(?:image|img|picture|photo|icon|图片|\S+\.(?:png|jpe?g|gif|svg|webp))\s*"
)
LONGEST_MARK, LONGEST_FORMULA = 40, 4000  # characters


class Elements:
    """Turns tags into the marks and words that they stand for, and passes the tags on too."""

    def __init__(
        self, tokens: Iterable[Token], *, in_book: bool = False, hidden: Collection[str] = ()
    ) -> None:
        """A book's pictures are not described. `hidden` are the classes that its style sheets hide."""
        self._tokens, self._in_book, self._hidden = Tokens(tokens), in_book, hidden
        self._tail = ""
        self._lists: deque[int | None] = deque(maxlen=20)  # each one's next number

    def __iter__(self) -> Iterator[Token]:
        for token in self._tokens:
            for part in self._meaning(token) if isinstance(token, Tag) else [token]:
                if isinstance(part, str | Break):
                    self._tail = (self._tail + part)[-LONGEST_TAIL:] if isinstance(part, str) else ""
                yield part

    def _meaning(self, tag: Tag) -> Iterator[Token]:
        if self._is_unspoken(tag):
            yield from _without_words([tag])
            yield from _without_words(self._tokens.skip(tag))
        elif tag.name.endswith("math") and (content := self._tokens.content(tag, LONGEST_FORMULA)):
            yield from from_mathml(content)
        elif tag.name in ("a", "sup") and (content := self._tokens.content(tag, LONGEST_MARK)):
            yield from _without_words([tag, *content])
            yield self._link(tag, content) if tag.name == "a" else self._superscript(content)
        else:
            yield self._mark(tag)
            yield tag
            yield self._list_number(tag)

    def _is_unspoken(self, tag: Tag) -> bool:
        values = tag.attributes
        types = f"{values.get('epub:type', '')} {values.get('role', '').removeprefix('doc-')}".split()
        return (
            (tag.name in UNSPOKEN and not tag.typed)  # in running text, `inline` has taken the real ones
            or "hidden" in values
            or bool(HIDING_STYLE.search(values.get("style", "")))
            or not UNSPOKEN_TYPES.isdisjoint(types)
            or any(
                name in self._hidden or name == "katex-html" or UNSPOKEN_CLASS.fullmatch(name)
                for name in values.get("class", "").split()
            )
        )

    def _mark(self, tag: Tag) -> Token:
        if not self._in_book and (name := f"<{'/' * tag.closes}{tag.name}>") in TAGS:
            return Effect(name)
        if tag.name in ("td", "th") and tag.closes:
            return " "
        if tag.name == "img":
            alt = printable(tag.attributes.get("alt", ""))
            if INITIAL.fullmatch(alt.strip()):  # a drop cap
                return alt.strip()
            return "" if self._in_book else f" {description(alt)} "
        if tag.name in MARKS or tag.name == "strong" or not tag.typed:
            return MARKS.get(tag.name, "")
        return tag.typed if tag.opens and not tag.attributes else " "  # "Dear <name>" keeps its word

    def _list_number(self, tag: Tag) -> str:
        if tag.name in ("ol", "ul") and tag.opens:
            start = tag.attributes.get("start", "1")[:9]
            is_numbered = tag.name == "ol" and tag.attributes.get("type", "1") == "1" and start.isdecimal()
            self._lists.append(int(start) if is_numbered and "none" not in str(tag.attributes) else None)
        elif tag.name in ("ol", "ul") and tag.closes and self._lists:
            self._lists.pop()
        elif tag.name == "li" and tag.opens and self._lists and (number := self._lists[-1]) is not None:
            self._lists[-1] = number + 1
            return f"{number}. "
        return ""

    def _link(self, tag: Tag, content: list[Token]) -> str:
        """A note's mark is dropped. Any other content is read as if there were no link."""
        mark = "#" in tag.attributes.get("href", "") and NOTE_MARK.fullmatch(words_of(content).strip())
        if not (mark and (mark["sure"] or _has(content, "sup") or BEFORE_A_BARE_NOTE.search(self._tail))):
            self._tokens.put_back(*content)
        return ""

    def _superscript(self, content: list[Token]) -> str:
        words = words_of(content).strip()
        if words.isdecimal() and self._takes_fraction_bar():
            return f" {words}⁄"
        mark = NOTE_MARK.fullmatch(words.split(",")[0])
        if _has(content, "a") or (mark and (mark["sure"] or BEFORE_A_NOTE.search(self._tail))):
            return ""
        is_ending = words.isalpha() and (len(words) > 1 or words in "eoª")  # 1st, Mme, 2e
        return words if is_ending or not self._tail[-1:].strip() else raised(words)

    def _takes_fraction_bar(self) -> bool:
        if (bar := self._tokens.peek()) not in ("/", "⁄"):
            return False
        next(self._tokens)
        if _has([self._tokens.peek()], "sub"):
            return True
        self._tokens.put_back(bar)
        return False


def description(alt: str) -> str:
    """A picture's, unless it says only that there is one."""
    return "" if NO_DESCRIPTION.fullmatch(alt) else alt


def _has(tokens: Iterable[Token], name: str) -> bool:
    return any(isinstance(token, Tag) and token.name == name for token in tokens)


def _without_words(tokens: Iterable[Token]) -> Iterator[Token]:
    """What outlasts silence: a flush, and the places that a table of contents may point to."""
    for token in tokens:
        if token is Break.FLUSH:
            yield token
        elif isinstance(token, Tag) and not {"id", "name"}.isdisjoint(token.attributes):
            yield Tag("a", token.attributes, is_empty=True)
