"""Paragraphs and headings from the lines of pages, which have neither."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import chain, pairwise, takewhile
from math import inf
from typing import NamedTuple

from ..chapters import folded
from ..documents import unwrap
from ..headings import LONGEST_HEADING, SENTENCE_END, is_heading

PAGE_NUMBER = re.compile(
    r"(?i)\W*(?:page|p\.|第)?\s*(?:\d{1,4}|[ivx]{1,6})\s*(?:页|(?:页?\W*共|of|/)\s*\d+\s*页?)?\W*"
)
# A browser's: the time of printing, or the address and the page.
PRINT_STAMP = re.compile(
    r"\d{1,4}[/.-]\d\d?[/.-]\d{1,4},? \S{0,2}\d\d?:\d\d |(?:https?|file|about):\S+ \d+/\d+$"
)
LEADER = re.compile(r"(?:[.…·] ?){5}\s*[\divx]+$")  # of a table of contents
NUMBERED = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[IVX]+\.)\s+[^\W\da-z]")
LIST_ITEM = re.compile(r"[•◦▪‣\uf0b7]|\[\d+\] ")
CAPTION = re.compile(r"(?:Figure|Fig\.|Table|[图表]) ?\d+\s*[.:：]")
BROKEN_WORD = re.compile(r"(\w+)[-\xad]\n(\w+)")
RAISED = str.maketrans({"\x0e": "<sup>", "\x0f": "</sup>"})
LARGER = 1.1  # times another size, to be told from it
FULL_LINE = 30  # bytes, at the least
MAX_IN_THE_WAY = 200  # paragraphs; each label of a figure is one
MANY = 3  # pages, at the least
STOPS = '.!?”"。！？'
EDGE = 2  # lines at the top and the foot of a page that may be running heads


class Line(NamedTuple):
    text: str  # with what is raised between SO and SI
    page: int
    left: float  # in points
    right: float
    y: float  # from the foot
    size: float
    is_bold: bool


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int
    y: float


@dataclass
class Paragraph:
    lines: list[Line]
    level: int = 0  # of a heading

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


def as_html(pages: list[list[Line]], outline: list[Bookmark]) -> str:
    sizes: Counter[float] = Counter()
    for line in chain(*pages):
        sizes[line.size] += len(line.text)
    [(body, _)] = sizes.most_common(1)
    running = _running_heads(pages, body)
    lines = [line for line in chain(*pages) if line not in running and not LEADER.search(line.text[-40:])]
    paragraphs = list(_paragraphs(lines, body))
    if len(outline) > 1:
        paragraphs = list(_outlined(paragraphs, outline))
    else:
        _mark_headings(paragraphs, body)
    words = set(
        re.findall(r"\w+(?:-\w+)*", BROKEN_WORD.sub(" ", "\n".join(line.text for line in lines)).lower())
    )
    html = []
    for paragraph in _rejoined(paragraphs, body):
        text = BROKEN_WORD.sub(lambda found: _mended(found[1], found[2], words), paragraph.text)
        tag = f"h{paragraph.level}" if paragraph.level else "p"
        html.append(f"<{tag}>{escape(unwrap(text.splitlines()), quote=False).translate(RAISED)}</{tag}>")
    return "\n".join(html)


def _running_heads(pages: list[list[Line]], body: float) -> set[Line]:
    """A page's number, and what comes again at the same height, its numbers keeping step with the pages.

    At a page's edge twice is enough. Elsewhere in the margins, it must be on many pages.
    """
    edges = dict(chain.from_iterable(_at_edge(lines, body) for lines in pages))
    found = {
        line
        for line, is_outermost in edges.items()
        if is_outermost
        and (
            PRINT_STAMP.match(line.text)
            or (PAGE_NUMBER.fullmatch(line.text) and line.size <= body * LARGER**2)
        )
    }
    outside = {*edges, *_in_margins(pages, body)}
    sure = {line for line in edges if not (line.size == body and line.text[-1] in STOPS)}  # as "Yes." is not
    alike: dict[object, list[Line]] = defaultdict(list)
    for line in chain(*pages):
        if line in outside or line.size != body:
            for key in _likenesses(line, body):
                alike[round(line.y / 4), key].append(line)
    for lines in alike.values():
        if len({line.page for line in lines if line in outside}) >= max(MANY, len(pages) / 4):
            found.update(lines)
        elif len({line.page for line in lines if line in sure}) > 1:
            found.update(sure.intersection(lines))
    return found


def _in_margins(pages: list[list[Line]], body: float) -> Iterator[Line]:
    prose = [[line for line in lines if line.size == body and not line.is_bold] for lines in pages]
    heights = [line.y for line in chain(*prose)] or [0]
    foot, top = min(heights) - 1, max(heights) + 1
    for lines, text in zip(pages, prose, strict=True):
        left = min((line.left for line in text), default=0)
        right = max((line.right for line in text), default=inf)
        yield from (
            line for line in lines if line.right < left or line.left > right or not foot < line.y < top
        )


def _at_edge(lines: list[Line], body: float) -> Iterator[tuple[Line, bool]]:
    """Those that are no heading and no line of the text, and whether nothing lies beyond them."""
    ordered = sorted(lines, key=lambda line: line.y)
    for line in {*ordered[:EDGE], *ordered[-EDGE:]}:
        above = min((each.y - line.y for each in lines if each.y > line.y + 1), default=None)
        below = min((line.y - each.y for each in lines if each.y < line.y - 1), default=None)
        if line.size <= body * LARGER**3 and max(above or 0, below or 0) >= 1.5 * line.size:
            yield line, None in (above, below)


def _likenesses(line: Line, body: float) -> Iterator[object]:
    yield line.text
    if line.text.isdecimal() or not (is_heading(line.text) or line.size > body * LARGER**3):
        words = line.text.split()
        for number in re.findall(r"\d{1,5}", line.text):
            at_an_end = line.size <= body and not line.is_bold and number in (words[0], words[-1])
            yield "" if at_an_end else re.sub(r"\d+", "", line.text), int(number) - line.page


def _paragraphs(lines: list[Line], body: float) -> Iterator[Paragraph]:
    """Each within one column of one page."""
    steps = Counter(
        round(a.y - b.y) for a, b in pairwise(lines) if a.size == b.size == body and a.y > b.y + 1
    )
    # Where most paragraphs are one line, the commonest step is the one between paragraphs.
    leading = (
        min((step for step, count in steps.items() if count > steps.total() / 6), default=1.2 * body) / body
    )
    widths = sorted(line.right - line.left for line in lines if line.size == body) or [0]
    width, start = widths[len(widths) * 4 // 5], 0
    for at, (above, line) in enumerate(pairwise(lines), 1):
        has_ended = bool(SENTENCE_END.search(above.text))
        is_short = above.right - above.left < 0.7 * width
        goes_on = line.text[0].islower() and not has_ended
        if (
            line.page != above.page
            or not -line.size < above.y - line.y < 1.25 * leading * max(line.size, above.size)
            or _differ(above.size, line.size)
            or (above.is_bold != line.is_bold and is_short and not goes_on)
            or (has_ended and (is_short or line.left > above.left + line.size / 2))
            or (
                is_short
                and line.size <= body
                and not goes_on
                and not line.is_bold
                and above.text[-1] not in ",，、-"
            )
            or LIST_ITEM.match(line.text)
            or (CAPTION.match(line.text) and is_short)
        ):
            yield Paragraph(lines[start:at])
            start = at
    yield from [Paragraph(lines[start:])] if lines else []


def _mark_headings(paragraphs: list[Paragraph], body: float) -> None:
    """The larger, the higher. Among bold lines of one size, "2.1" is below "2"."""
    ranks = {}
    for at, paragraph in enumerate(paragraphs):
        text, first = paragraph.text, paragraph.lines[0]
        number = NUMBERED.match(text)
        stands_out = first.size > body * LARGER or (
            first.is_bold and first.size >= body and (number or text.isupper())
        )
        if stands_out and len(text) < 2 * LONGEST_HEADING and re.search(r"[^\W\d]{2}", text):
            ranks[at] = (-round(first.size), number[0].strip()[:-3].count(".") if number else 0)
    # A title page has large type too, but only there.
    pages = {
        rank: {paragraphs[at].lines[0].page for at in ranks if ranks[at] == rank}
        for rank in set(ranks.values())
    }
    order = sorted(rank for rank in pages if pages[rank] != {1}) or sorted(pages)
    for at, rank in ranks.items():
        paragraphs[at].level = min(order.index(rank) + 1, 6) if rank in order else 0


def _outlined(paragraphs: list[Paragraph], outline: list[Bookmark]) -> Iterator[Paragraph]:
    """A bookmark marks the words that it repeats. If its page has none such, it is a heading itself."""
    on_page: dict[int, list[Paragraph]] = defaultdict(list)
    for paragraph in paragraphs:
        on_page[paragraph.lines[0].page].append(paragraph)
    for title, level, page, y in outline:
        here, wanted = on_page[page], folded(title).replace(" ", "")
        for at, paragraph in enumerate(here):
            own, both = (
                folded(" ".join(each.text for each in here[at:end])).replace(" ", "")
                for end in (at + 1, at + 2)
            )
            if not paragraph.level and both == wanted != own:  # "Chapter 1", and its title below
                paragraph.lines += here.pop(at + 1).lines
            elif paragraph.level or not (own.endswith(wanted) and len(own) < len(wanted) + 12):
                continue
            paragraph.level = level
            break
        else:
            at = next(
                (at for at, each in enumerate(here) if each.lines[0].y <= y and not each.level), len(here)
            )
            here.insert(at, Paragraph([Line(title, page, 0, 0, y, 0, False)], level))
    return chain.from_iterable(on_page[page] for page in sorted(on_page))


def _rejoined(paragraphs: list[Paragraph], body: float) -> Iterator[Paragraph]:
    """A sentence runs on over a page or a column. The notes and figures in its way wait for its end."""

    def is_prose(paragraph: Paragraph) -> bool:
        first = paragraph.lines[0]
        return not (_differ(first.size, body) or CAPTION.match(first.text) or is_heading(paragraph.text))

    def is_open(paragraph: Paragraph) -> bool:
        last = paragraph.lines[-1].text
        has_ended = SENTENCE_END.search(last.rpartition("\x0e")[0] if last.endswith("\x0f") else last)
        return not (paragraph.level or has_ended) and len(last.encode()) > FULL_LINE and is_prose(paragraph)

    def sequel(at: int, last: Line) -> int | None:
        ahead = takewhile(
            lambda later: not paragraphs[later].level and paragraphs[later].lines[0].page <= last.page + 1,
            range(at + 1, min(at + MAX_IN_THE_WAY, len(paragraphs))),
        )
        prose = [(later, paragraphs[later].lines[0]) for later in ahead if is_prose(paragraphs[later])]
        if not prose or (prose[0][0] == at + 1 and prose[0][1].page == last.page and prose[0][1].y < last.y):
            return None  # it ended there, with no stop
        for later, first in prose:  # a figure may be in the text's own size
            after_figure = any(CAPTION.search(each.text) for each in paragraphs[at + 1 : later])
            if after_figure and first.text[0].islower() and len(first.text) > FULL_LINE:
                return later
        return None if LIST_ITEM.match(prose[0][1].text) else prose[0][0]

    joined_to: dict[int, Paragraph] = {}
    for at, paragraph in enumerate(paragraphs):
        if is_open(paragraph) and (later := sequel(at, paragraph.lines[-1])) and later not in joined_to:
            joined_to[later] = joined_to.get(at, paragraph)
            joined_to[later].lines += paragraphs[later].lines
    return (paragraph for at, paragraph in enumerate(paragraphs) if at not in joined_to)


def _mended(head: str, tail: str, words: set[str]) -> str:
    """The hyphen stays if the text has it elsewhere, or has both halves as words and never the whole."""
    whole, hyphenated = (head + tail).lower(), f"{head}-{tail}".lower()
    halves = all(len(half) > 3 and half.lower() in words for half in (head, tail))
    stays = whole not in words and (
        hyphenated in words or halves or not (head.isalpha() and tail[0].islower())
    )
    return f"{head}-{tail}" if stays else head + tail


def _differ(size: float, other: float) -> bool:
    return max(size, other) > min(size, other) * LARGER
