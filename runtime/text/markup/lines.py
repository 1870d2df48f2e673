"""Running text, a line at a time: where its paragraphs, headings, lists, tables and code begin and end."""

import unicodedata
from collections.abc import Iterator

import regex

from ..characters import CJK, CJK_PUNCTUATION, UNSPACED, columns
from ..lookahead import Lookahead
from ..tokens import Break, Listing, Tag, Token
from .asides import WORKINGS_FENCE
from .inline import Inline, Protected, markdown

WRAPPED_WIDTH = 32  # columns; a shorter line was probably ended on purpose
BULLETS = "•‣⁃・·○"
LONGEST_MARK = 200
FLOWING = ("speak", "html")  # within these, a line break is only white space

OPENING = regex.compile(rf"[ >#*+=_|:.)\d{BULLETS}-]{{0,{LONGEST_MARK}}}+(?s:.)")
# Also a blank line, a heading's underline, a table's, or the fence of a division.
RULE = regex.compile(r"[ >*＊=_|:+~⁂※-]*+\n|:{3,}+ *+(?:\{[^{}\n]*+\}|[a-z-]++)[ :]*+\n")
SCENE_BREAK = regex.compile(r" *(?:(?:[*＊_~※-] *){3,}|⁂ *)\n")
FENCE = regex.compile(
    r"[ >]*+(`{3,}+|~{3,}+) *+([\w+#.:/-]*+|\{[^{}\n]*+\})(?: ++[\w-]++=\S++)*+ *+\n", regex.A
)
FRONT_MATTER = regex.compile(r"---\n[a-z][\w-]*+:[^\n]*+\n(?:(?:[a-z][\w-]*+:| |- )[^\n]*+\n){0,100}+---\n")
DEFINITION = regex.compile(
    r"""\[[^\[\]\n]{1,100}+\]: ++<?(?:(?:https?:|[/#])\S++|[\w-]++[./]\w\S*+)(?: ++["'(][^\n]*+)? *+\n"""
)
CHECKBOX = regex.compile(r"\[[ xX]\] ")
HEADING_END = regex.compile(r"#{1,6}+ *+\n")
NO_SPACE = regex.compile(f"[{UNSPACED}{CJK_PUNCTUATION}]{{2}}|\\p{{L}}-\\p{{Ll}}")
UNFINISHED = regex.compile(r"(?:[,.，、(-]|\b(?:an?|and|at|by|for|from|in|is|of|on|or|the|to|was|with))$")
UNSPACED_HEADING = regex.compile(rf"#{{2,6}}+[^#]|#[{CJK}](?<![号號键鍵をキ])")


class Lines:
    """Iterates over the tokens of a text. In a book, line breaks within a paragraph are left as they are."""

    def __init__(
        self, text: Lookahead, protected: Protected = lambda *_: 0, *, in_book: bool = False
    ) -> None:
        self._text, self._in_book = text, in_book
        self._inline = Inline(text, protected, in_book)
        self._in_list = self._in_quote = self._flows = False
        self._stands_alone = ""  # the line is a heading, "h1", or a table's row, "tr"

    def __iter__(self) -> Iterator[Token]:
        text = self._text
        text.take_match(FRONT_MATTER)
        while token := text.token():
            if token is Break.FLUSH:
                self._inline.tail = ""
                yield text.take_token()
            elif not self._inline.tail and text.match(SCENE_BREAK) and text.take_match(RULE):
                yield self._end_block(Break.SCENE)
            elif fence := text.take_match(FENCE):
                yield self._end_block()
                yield from self._code(fence[1], fence[2])
            elif text.take_match(RULE) or text.take_match(DEFINITION):
                yield self._end_block()
            else:
                yield from self._line()

    def _end_block(self, mark: Break = Break.PARAGRAPH) -> Break:
        self._inline.tail = ""
        self._inline.emphasis.clear()
        return mark

    def _code(self, fence: str, language: str) -> Iterator[Token]:
        text, characters = self._text, []
        while text.peek():
            if text.token() is Break.FLUSH:
                yield text.take_token()
            elif (closing := text.match(FENCE)) and closing[1].startswith(fence):
                text.take(len(closing[0]))
                break
            else:
                while (char := text.take()) not in ("\n", ""):
                    characters.append(char)
                characters.append("\n")
        if not WORKINGS_FENCE.fullmatch(language):
            yield Listing("".join(characters))

    def _line(self) -> Iterator[Token]:
        text, inline = self._text, self._inline
        yield self._end_block() if self._take_opening() else self._join()
        if self._stands_alone == "h1":
            yield Tag("h1", {})
        inline.tail = ""
        while (char := text.peek()) not in ("\n", ""):
            after_space = inline.tail.endswith(" ")
            is_tab = char == "\t" and not self._flows and text.peek(1) != "\n"
            if is_tab or (char == "|" and (self._stands_alone or after_space) and text.peek(1) != ">"):
                self._stands_alone = self._stands_alone or "tr"
                inline.tail += "," * len(text.take())
                yield Break.CELL
            elif char == "#" and self._stands_alone and after_space and text.match(HEADING_END):
                text.take_while("#", 6)
            else:
                for token in inline.take():
                    if isinstance(token, Tag) and token.name in FLOWING:
                        self._flows = token.opens
                    yield token
        text.take()
        inline.tail = inline.tail.rstrip()
        if self._stands_alone:
            yield Tag(self._stands_alone, {}, closes=True)
            self._stands_alone = ""
            self._end_block()
        elif inline.tail and unicodedata.category(inline.tail[-1]) in ("Po", "Pe", "Pf"):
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
        tokens = markdown().parse(marks + "x")
        kinds = {token.type for token in tokens}
        if "ordered_list_open" in kinds:  # the number is a word, and stays
            self._text.take_while("> ", LONGEST_MARK)
            is_first = marks.lstrip("> ").startswith(("1.", "1)"))
            self._in_list = self._in_list or not self._inline.tail or is_first
            return self._in_list
        words = next((token.content for token in tokens if token.type == "inline"), "x")
        self._text.take(len(marks) + 1 - len(words))
        if "bullet_list_open" in kinds:
            self._text.take_match(CHECKBOX)
        if "heading_open" in kinds or (self._text.match(UNSPACED_HEADING) and self._text.take_while("#", 6)):
            self._stands_alone = "h1"
        elif words.startswith("|"):
            self._stands_alone = "tr"
        return bool(self._stands_alone) or "bullet_list_open" in kinds or self._in_quote > was_in_quote

    def _join(self) -> Token:
        """What the line break before this line stands for."""
        tail, first = self._inline.tail, self._text.peek()
        if self._in_book:
            return "\n"
        is_wrapped = tail and (first.islower() or columns(tail) >= WRAPPED_WIDTH or UNFINISHED.search(tail))
        if not (is_wrapped or self._flows):
            return Break.LINE
        return "" if NO_SPACE.fullmatch(tail[-1:] + first) or NO_SPACE.fullmatch(tail[-2:] + first) else " "
