"""The markup within a line.

A parser wants a whole document, and speech cannot wait for one. So patterns find where each construct ends,
and the parsers say what it means.
"""

import html
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

import regex

from ..characters import CJK, SOUND, printable
from ..lookahead import Lookahead
from ..pronunciation import IPA_LETTER
from ..tokens import Break, Effect, Tag, Token
from . import asides
from .asides import LONGEST_TAIL
from .elements import MARKS, UNSPOKEN, description
from .mathematics import from_latex
from .tags import TAG, tag_of

if TYPE_CHECKING:
    import markdown_it

SPECIAL = regex.escape("<&\\`*_~|#$=" + asides.OPENERS)
PLAIN = regex.compile(rf"[^\t\n{SPECIAL}.?。]+")  # stops at a sentence's end, so as not to run ahead of it
CODE = regex.compile(r"(`{1,3}+)[^`\n]{1,300}+\1")
TARGET = r"\((?:[^()\[\n]++|\([^()\n]*+\))*+\)"
LINK = regex.compile(rf"!?\[((?:[^\[\]\n]|\[[^\[\]\n]{{0,300}}+\]){{0,500}}+)\]({TARGET})")
PRONOUNCED = regex.compile(rf"\(/((?=.*{IPA_LETTER})[^/]+)/\)")  # [word](/wɜːd/)
REFERENCE = regex.compile(r"\[(\p{L}[^\[\]\n]{1,300}+)\]\[\d{0,3}+\]")
NAMED_REFERENCE = regex.compile(r"\[(?![A-Z]{2}\d)(\p{L}[^\[\]\n]{2,300}+)\]\[[ -Z_a-z]{1,100}+\]")
WIKI_LINK = regex.compile(r"\[\[(?:[^\[\]|\n]{1,200}+\|)?(\p{L}[^\[\]|\n]{0,200}+)\]\]")
AUTOLINK = regex.compile(r"<(?:mailto:)?(https?://[^\s<>]++|[\w.+-]++@[\w.-]++)>")
# Each gives up at the next opening of its kind, so that a run of unclosed ones is scanned once.
SILENT = regex.compile(
    rf"<({'|'.join(UNSPOKEN)})(?:\s[^<>]*+)?>(?:[^<]++|<(?!/?\1[\s>]))*+</\1\s*+>"
    r"|<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->|<(?:!doctype|\?xml)[^<>]*+>",
    regex.I,
)
CDATA = regex.compile(r"<!\[CDATA\[((?:[^\]<]++|\](?!\]>)|<(?!!\[CDATA\[))*+)\]\]>")
PAUSE = regex.compile(r"(?i)\[pause: ?([\d.]{1,8}+) ?(ms|s|)\]")  # in seconds, unless it says otherwise
ENTITY = regex.compile(r"&#?\w{1,32}+;")
ESCAPE = regex.compile(r"\\[!-/:-@\[-`{-~\n]")

# Between single dollars, a longer word or a sentence's end shows that they are money.
TERMS = (
    r"(?:\\(?:text\w*+|mathrm|operatorname)\{[^{}$\n]*+\}|\\[A-Za-z]++|\\[^\n]|[A-Za-z]{1,3}+(?![A-Za-z])"
    r"|\.\d|\p{Greek}|[^\p{L}$\\.?\n。，？！]){1,300}+"
)
BRACED = r"\{(?:[^{}\n]|\{[^{}\n]{0,100}+\}){1,200}+\}"
FORMULA = regex.compile(
    rf"\$(?P<latex>{TERMS})\$(?P<next>[^A-Za-z\d])|\$\$(?P<latex>(?:[^$\n]|\n[^$\n]){{1,2000}}+\n?)\$\$"
    r"|\\\((?P<latex>(?:[^\\\n]|\\[^()]){1,500}+)\\\)|\\\[(?P<latex>(?:[^\\]|\\[^\[\]]){1,2000}+)\\\]"
    rf"|(?P<latex>\\(?:boxed|sqrt|[dt]?frac{BRACED}){BRACED})"
)
OPERATOR = regex.compile(r"[\\=^_+<>]")
NO_FORMULA = regex.compile(
    r"\$+(?:\s|\d.*\s\p{L}{2}|\W*\$)|\$.*[\s,/(-]\$|\\\[\S"
)  # unless it has an operator

IN_WORD = regex.compile(rf"[^\W_{CJK}]{{2}}")
BOLD_SYLLABLES = regex.compile(r"[\w ]{1,100}+\*\*")
OPERANDS = regex.compile(r"[\d)][\d(]")
EYES = regex.compile(r"[>^=;@-][<^=;@-]")
PRESS = "[按拨撥打]下?|[输輸]入"
BEFORE_A_KEY = regex.compile(rf"(?:{PRESS}|\b(?i:press|dial|enter|hit)) ?$")
KEY = regex.compile(r"[键鍵]|[号號][键鍵]|キー|を押")
STAR_CLOSES = regex.compile(rf"[^*\n]{{1,200}}+(?<!\s|{PRESS})\*[^\d]")
HIGHLIGHT = regex.compile(r"[^\s=][^=\n]{0,300}+(?<! )==")

Protected = Callable[[str, Lookahead], int]  # how much of the coming text, after this tail, is no markup


@cache
def markdown() -> "markdown_it.MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("strikethrough")
    parser.disable("code")  # people indent plain paragraphs
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # no link is followed
    return parser


class Inline:
    def __init__(self, text: Lookahead, protected: Protected, in_book: bool, literal: str = "") -> None:
        """The `literal` characters open no markup."""
        self._text, self._protected, self._in_book, self._literal = text, protected, in_book, literal
        self.tail = ""  # the end of the current line's words
        self.emphasis: set[str] = set()  # delimiters that are open

    def take(self) -> Iterator[Token]:
        """The next few words, or the next construct."""
        for token in self._tokens():
            if isinstance(token, str):
                self.tail = (self.tail + token)[-LONGEST_TAIL:]
            elif isinstance(token, Tag) and (mark := MARKS.get(token.name)):
                self.tail = self.tail[-LONGEST_TAIL:] + ("," if mark is Break.CELL else " ")
            yield token

    def _tokens(self) -> Iterable[Token]:
        text = self._text
        if plain := text.arrived(PLAIN):
            return [text.take(len(plain))]
        if (char := text.peek()) in self._literal:
            return [text.take()]
        closes = any(marks[0] == char for marks in self.emphasis)
        if not closes and (length := self._protected(self.tail, text)):
            return [text.take(length)]
        if char in "<[" and (skipping := asides.take_block(text, self.tail)):
            return skipping
        if (instead := asides.take_aside(text, self.tail)) is not None:
            return [instead]
        if char in "*_~=":
            return [self._delimiter(text.take_while(char, LONGEST_TAIL))]
        if char == "`":
            code = text.take_match(CODE)
            return self._parse(code[0]) if code else [" " * len(text.take())]
        if char == "&" and (entity := text.take_match(ENTITY)):
            return [printable(html.unescape(entity[0])).replace("\n", " ")]
        if char in "$\\" and (latex := self._formula()):
            return from_latex(latex)
        if char == "\\" and (escape := text.match(ESCAPE)):
            text.take()
            return [] if escape[0].endswith("\n") else [text.take()]
        tokens = self._angle() if char == "<" else self._bracket() if char in "![" else None
        return [text.take()] if tokens is None else tokens

    def _delimiter(self, marks: str) -> str:
        """Emphasis may close sentences later, so it is told from arithmetic and names by its neighbours."""
        before, after = self.tail[-1:], self._text.peek()
        in_word = IN_WORD.fullmatch(before + after)
        if marks == "~" or (marks[0] == "_" and (in_word or EYES.fullmatch(before + after))):
            return marks
        if marks in self.emphasis and before != " ":
            self.emphasis.remove(marks)
            return ""
        if marks[0] == "=" and (marks != "==" or in_word or not self._text.match(HIGHLIGHT)):
            return marks
        if in_word and not (marks == "**" and self._text.match(BOLD_SYLLABLES)):
            return marks
        if OPERANDS.fullmatch(before + after) or (marks == "*" and self._is_star_key(after)):
            return marks
        if after in " \n":
            return marks if marks == "*" and before == " " and after == " " else ""
        self.emphasis.add(marks)
        return ""

    def _is_star_key(self, after: str) -> bool:
        if self._text.match(KEY):
            return not self._text.match(STAR_CLOSES) or bool(BEFORE_A_KEY.search(self.tail))
        if after.isdigit() or after == "#" or BEFORE_A_KEY.search(self.tail):
            return not (after.isalnum() or after in '"“「') or not self._text.match(STAR_CLOSES)
        return False

    def _formula(self) -> str | None:
        is_currency = self._text.peek() == "$" and self.tail[-1:].isascii() and self.tail[-1:].isalnum()
        if is_currency or not (found := self._text.match(FORMULA)):
            return None
        whole = found[0][: len(found[0]) - len(found["next"] or "")]
        if NO_FORMULA.match(whole.replace("\n", "")) and not OPERATOR.search(found["latex"]):
            return None
        if regex.match(r"\$\d.* \$", whole):  # "$5 + $ 3"
            return None
        self._text.take(len(whole))
        return found["latex"]

    def _angle(self) -> Iterable[Token] | None:
        if self._text.take_match(SILENT):
            return []
        if inside := self._text.take_match(AUTOLINK) or self._text.take_match(CDATA):
            return [inside[1].replace("\n", " ")]
        tag = self._text.take_match(TAG)
        return tag_of(tag[0]) if tag else None

    def _bracket(self) -> Iterable[Token] | None:
        text, before = self._text, self.tail[-1:]
        if sound := text.take_match(SOUND):
            return [Effect(sound[0].lower())]
        if pause := text.take_match(PAUSE):
            return [Tag("break", {"time": pause[1] + (pause[2] or "s")})]
        if text.peek() == "!" and before.isalnum():  # "Look![here](…)" exclaims
            return None
        is_index = before.isascii() and before.isalnum()  # as in handlers[0](event)
        if (link := text.match(LINK)) and not (is_index and "/" not in link[2]):
            text.take(len(link[0]))
            if ipa := PRONOUNCED.fullmatch(link[2]):
                return [Tag("phoneme", {"ph": ipa[1]}), link[1], Tag("phoneme", {}, closes=True)]
            return self._parse(link[0])
        if is_index:
            return None
        reference = text.take_match(WIKI_LINK) or text.take_match(REFERENCE)
        if self._in_book and before != "]":  # in a chat, "[info][main]" is more likely two words
            reference = reference or text.take_match(NAMED_REFERENCE)
        return self._parse(reference[1]) if reference else None

    def _parse(self, inline: str) -> Iterator[Token]:
        return self._flat(markdown().parseInline(inline))

    def _flat(self, tokens: "list[markdown_it.token.Token]") -> Iterator[Token]:
        for token in tokens:
            if token.type == "html_inline":
                yield from tag_of(token.content) if TAG.fullmatch(token.content) else " "
            elif token.type != "image" or (description(token.content) and not self._in_book):
                yield from self._flat(token.children) if token.children else [printable(token.content)]


def in_page(tokens: Iterable[Token], protected: Protected) -> Iterator[Token]:
    """The marks within the words of a book's page, whose tags and entities a parser has taken already."""
    for token in tokens:
        if not isinstance(token, str):
            yield token
            continue
        text = Lookahead([token + "\n"])
        inline = Inline(text, protected, in_book=True, literal="<&")
        while text.peek() not in ("\n", ""):
            yield from inline.take()
