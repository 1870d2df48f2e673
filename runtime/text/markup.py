"""Markdown and HTML out, their words in.

A parser wants a whole document, and speech cannot wait for one. So patterns find where each construct ends,
and the parsers say what it means.
"""

import html
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

import regex

from . import html_tags
from .characters import BLOCK, CELL, CJK, CJK_PUNCTUATION, SOUND, SOUNDS, UNSPACED, columns, printable
from .lookahead import Lookahead

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

WRAPPED_WIDTH = 32  # columns; a shorter line was probably ended on purpose
BULLETS = "•‣⁃・·○"
LONGEST_MARK = 200

OPENING = regex.compile(rf"[ >#*+=_|:.)\d{BULLETS}-]{{0,{LONGEST_MARK}}}+(?s:.)")
RULE = regex.compile(r"[ >*=_|:+~-]*+\n")  # also a blank line, a heading's underline, or a table's
FENCE = regex.compile(r"[ >]*+(`{3,}+|~{3,}+) *+[\w+#.:/-]*+(?: ++[\w-]++=\S++)*+ *+\n", regex.A)
DEFINITION = regex.compile(r"""\[[^\[\]\n]{1,100}+\]: ++<?(?:https?:|[/#])\S++(?: ++["'(][^\n]*+)? *+\n""")
CHECKBOX = regex.compile(r"\[[ xX]\] ")
PLAIN = regex.compile(r"[^\n<&\\`*_~|#!\[.?。]+")  # stops at a sentence's end, so as not to run ahead of it
CODE = regex.compile(r"(`{1,3}+)[^`\n]{1,300}+\1")
TARGET = r"\((?:[^()\[\n]++|\([^()\n]*+\))*+\)"
LINK = regex.compile(rf"!?\[(?:[^\[\]\n]|\[[^\[\]\n]{{0,300}}+\]){{0,500}}+\]({TARGET})")
FOOTNOTE = regex.compile(r"\[\^\d{1,3}+\]")
REFERENCE = regex.compile(r"\[(\p{L}[^\[\]\n]{1,300}+)\]\[\d{0,3}+\]")
AUTOLINK = regex.compile(r"<(?:mailto:)?(https?://[^\s<>]++|[\w.+-]++@[\w.-]++)>")
POWER = regex.compile(r"<sup>(-?\d{1,3})</sup>")
ENTITY = regex.compile(r"&#?\w{1,32}+;")
ESCAPE = regex.compile(r"\\[!-/:-@\[-`{-~\n]")
HEADING_END = regex.compile(r"#{1,6}+ *+\n")
NO_SPACE = regex.compile(f"[{UNSPACED}{CJK_PUNCTUATION}]{{2}}|\\p{{L}}-\\p{{Ll}}")
UNFINISHED = regex.compile(
    rf"(?:[{CELL},.，、(-]|\b(?:an?|and|at|by|for|from|in|is|of|on|or|the|to|was|with))$"
)
IN_WORD = regex.compile(rf"[^\W_{CJK}]{{2}}")
BOLD_SYLLABLES = regex.compile(r"[\w ]{1,100}+\*\*")
UNSPACED_HEADING = regex.compile(rf"#{{2,6}}+[^#]|#[{CJK}]")
OPERANDS = regex.compile(r"[\d)][\d(]")
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = (
        MarkdownIt("commonmark").enable("strikethrough").disable("code")
    )  # people indent plain paragraphs
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # no link is followed
    return parser


class Markup:
    """Iterates over the words of a text, with marks for the ends of blocks, cells, pauses and tags."""

    def __init__(self, text: Lookahead) -> None:
        self._text = text
        self._tail = ""  # the end of the current line's words
        self._emphasis: set[str] = set()  # delimiters that are open
        self._in_list = self._in_quote = False
        self._stands_alone = False  # the line is a heading or a table's row

    def __iter__(self) -> Iterator[str]:
        while self._text.peek():
            if self._text.take_match(RULE) or self._text.take_match(DEFINITION):
                yield self._end_block()
            elif fence := self._text.take_match(FENCE):
                yield self._end_block()
                yield from self._code(fence[1])
            else:
                yield from self._line()

    def _end_block(self) -> str:
        self._tail = ""
        self._emphasis.clear()
        return BLOCK

    def _code(self, fence: str) -> Iterator[str]:
        while self._text.peek():
            if (closing := self._text.match(FENCE)) and closing[1].startswith(fence):
                self._text.take(len(closing[0]))
                return
            while (char := self._text.take()) not in ("\n", ""):
                yield char
            yield BLOCK

    def _line(self) -> Iterator[str]:
        yield self._end_block() if self._take_opening() else self._join()
        self._tail = ""
        while self._text.peek() not in ("\n", ""):
            words = self._inline()
            self._tail = (self._tail + words)[-LONGEST_MARK:]
            yield words
        self._text.take()
        self._tail = self._tail.rstrip()
        if self._stands_alone:
            self._stands_alone = False
            yield self._end_block()
        elif self._tail and unicodedata.category(self._tail[-1]) in ("Po", "Pe", "Pf"):
            yield " "  # lets a sentence end without waiting for the next line

    def _take_opening(self) -> bool:
        """Take the marks of a quotation, list item or heading. True if they begin a block."""
        while self._text.take_while(" ", LONGEST_MARK):
            pass
        found = self._text.match(OPENING)
        was_in_quote, self._in_quote = self._in_quote, self._text.peek() == ">"
        if not found or not (marks := found[0][:-1]) or regex.match(r">=?\d|\d{4}", marks):
            return False
        if marks[0] in BULLETS:
            return bool(self._text.take())
        tokens = _markdown().parse(marks + "x")
        kinds = {token.type for token in tokens}
        if "ordered_list_open" in kinds:  # the number is a word, and stays
            self._text.take_while("> ", LONGEST_MARK)
            self._in_list = self._in_list or not self._tail or marks.lstrip("> ").startswith(("1.", "1)"))
            return self._in_list
        words = next((token.content for token in tokens if token.type == "inline"), "x")
        self._text.take(len(marks) + 1 - len(words))
        if "bullet_list_open" in kinds:
            self._text.take_match(CHECKBOX)
        heading = "heading_open" in kinds or (
            self._text.match(UNSPACED_HEADING) and self._text.take_while("#", 6)
        )
        if heading or words.startswith("|"):
            self._stands_alone = True
        return self._stands_alone or "bullet_list_open" in kinds or self._in_quote > was_in_quote

    def _join(self) -> str:
        """What the line break before this line stands for."""
        tail, first = self._tail, self._text.peek()
        if not tail or not (first.islower() or columns(tail) >= WRAPPED_WIDTH or UNFINISHED.search(tail)):
            return BLOCK
        return "" if NO_SPACE.fullmatch(tail[-1] + first) or NO_SPACE.fullmatch(tail[-2:] + first) else " "

    def _inline(self) -> str:
        text = self._text
        if plain := text.arrived(PLAIN):
            return text.take(len(plain))
        char = text.peek()
        if char in "*_~":
            return self._delimiter(text.take_while(char, LONGEST_MARK))
        if char == "|" and (self._stands_alone or self._tail.endswith(" ")) and text.peek(1) != ">":
            self._stands_alone = True
            text.take()
            return CELL
        if char == "#" and self._stands_alone and self._tail.endswith(" ") and text.match(HEADING_END):
            text.take_while("#", 6)
            return ""
        if char == "`":
            code = text.take_match(CODE)
            return _parse(code[0]) if code else " " * len(text.take())
        if char == "&" and (entity := text.take_match(ENTITY)):
            return printable(html.unescape(entity[0])).replace("\n", " ")
        if char == "\\" and (escape := text.match(ESCAPE)):
            text.take()
            return "" if escape[0].endswith("\n") else text.take()
        words = self._angle() if char == "<" else self._bracket() if char in "![" else None
        return text.take() if words is None else words

    def _delimiter(self, marks: str) -> str:
        """Emphasis may close sentences later, so it is told from arithmetic and names by its neighbours."""
        before, after = self._tail[-1:], self._text.peek()
        if marks == "~":
            return marks
        in_word = IN_WORD.fullmatch(before + after)
        if marks[0] == "_" and in_word:
            return marks
        if marks in self._emphasis and before != " ":
            self._emphasis.remove(marks)
            return ""
        if (in_word and not (marks == "**" and self._text.match(BOLD_SYLLABLES))) or OPERANDS.fullmatch(
            before + after
        ):
            return marks
        if after in " \n":
            return marks if marks == "*" and before == " " and after == " " else ""
        self._emphasis.add(marks)
        return ""

    def _angle(self) -> str | None:
        if self._text.take_match(html_tags.UNSPOKEN):
            return ""
        if power := self._text.take_match(POWER):
            return power[1].translate(SUPERSCRIPTS)
        if link := self._text.take_match(AUTOLINK):
            return link[1]
        tag = self._text.take_match(html_tags.TAG)
        return html_tags.meaning(tag[0]) if tag else None

    def _bracket(self) -> str | None:
        if sound := self._text.take_match(SOUND):
            return SOUNDS[sound[0].lower()]
        if self._text.peek() == "!" and self._tail[-1:].isalnum():  # "Look![here](…)" exclaims
            return None
        is_index = self._tail[-1:].isascii() and self._tail[-1:].isalnum()  # as in handlers[0](event)
        if (link := self._text.match(LINK)) and not (is_index and "/" not in link[1]):
            return _parse(self._text.take(len(link[0])))
        if self._text.take_match(FOOTNOTE):
            return ""
        reference = None if is_index else self._text.take_match(REFERENCE)
        return _parse(reference[1]) if reference else None


def _parse(inline: str) -> str:
    return _words(_markdown().parseInline(inline))


def _words(tokens: "list[Token]") -> str:
    def words(token: "Token") -> str:
        if token.type == "html_inline":
            return html_tags.meaning(token.content) if html_tags.TAG.fullmatch(token.content) else " "
        return _words(token.children) if token.children else printable(token.content)

    return "".join(map(words, tokens))
