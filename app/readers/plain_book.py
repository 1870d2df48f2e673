"""Books in plain text, and how to tell one from a list of lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from ...runtime.messages import Message
from ...runtime.text.characters import columns
from .chapters import Section
from .documents import SCENE_BREAK, unwrap
from .gutenberg import without_boilerplate
from .headings import SENTENCE_END, HeadingLines, bare, is_heading, outline
from .text_file import TextFile

SAMPLE = 2_000  # lines that show how a file is laid out
WRAP_WIDTHS = range(24, 135)  # columns
LINES_A_SENTENCE = 8  # at most, on average, in wrapped prose
FULL_LINE = 0.8  # of the width, counting the word that did not fit
FULL_STOP = re.compile(r"[.!?](?!\w)|[。！？]")
UNDERLINE = re.compile(r"[-=_*~ ]+")


def why_a_book(file: TextFile) -> Message | None:
    """What shows that a file is prose, and not a list of lines to be spoken one by one."""
    lines = [line.rstrip() for line in islice(without_boilerplate(file), SAMPLE)]
    width = _wrap_width(lines)
    headed = [section for section in _sections(lines, width, outline(lines)) if section.title is not None]
    with_text = sum(section.has_body for section in headed)
    opens_with_one = any(is_heading(line.strip()) for line in lines[:5] if not line.startswith("#"))
    if with_text > 1 or (with_text and opens_with_one):
        return Message("has_headings")
    return Message("is_wrapped") if width else None


def plain_sections(file: TextFile) -> Iterator[Section]:
    width = _wrap_width([line.rstrip() for line in islice(without_boilerplate(file), SAMPLE)])
    return _sections(map(str.rstrip, without_boilerplate(file)), width, outline(without_boilerplate(file)))


def _sections(lines: Iterable[str], width: int | None, marked: HeadingLines) -> Iterator[Section]:
    section = Section()
    paragraph: list[str] = []
    previous = ""
    for number, (line, following) in enumerate(pairwise(chain(lines, [""]))):
        line = "" if number in marked.contents else line
        in_a_sentence = paragraph and not SENTENCE_END.search(paragraph[-1])
        heading = number in marked.headings or (not in_a_sentence and is_heading(line.strip()))
        underlines, previous = bool(previous) and "*" not in line, line
        is_rule = UNDERLINE.fullmatch(line)
        if line and not heading and not is_rule:
            paragraph.append(line)
            if _runs_on(line, following, width):
                continue
        if paragraph:
            section.paragraphs.append(unwrap(paragraph))
            paragraph = []
        if is_rule and not underlines:
            section.paragraphs.append(SCENE_BREAK)
        if heading:
            yield section
            title = unwrap([bare(line.strip()).lstrip("#")])
            section = Section(title, title)
    yield section


def _runs_on(line: str, following: str, width: int | None) -> bool:
    """Whether a line was broken to fit, rather than at the end of its paragraph."""
    if not following:
        return False
    ended = SENTENCE_END.search(line)
    if following.lstrip()[0].islower() and not ended:
        return True
    return width is not None and _is_full(line, following, width) and not (ended and following[0].isspace())


def _is_full(line: str, following: str, width: int) -> bool:
    word = following.split()[0]
    return columns(line) + 1 + (len(word) if word.isascii() else 2) >= FULL_LINE * width


def _wrap_width(lines: list[str]) -> int | None:
    """The width to which sentences are wrapped, if they are."""
    widths = sorted(columns(line) for line in lines if line)
    if not widths or (width := widths[len(widths) * 19 // 20]) not in WRAP_WIDTHS:
        return None
    pairs = [(line, following) for line, following in pairwise(lines) if line and following]
    broken = [
        following.lstrip()[0]
        for line, following in pairs
        if _is_full(line, following, width) and not SENTENCE_END.search(line)
    ]
    # In a list that merely lacks full stops, lines start with capitals, or sentences hardly ever end.
    continued = sum(not first.isupper() for first in broken)
    has_sentences = sum(len(FULL_STOP.findall(line)) for line in lines) > len(widths) / LINES_A_SENTENCE
    return width if has_sentences and continued >= max(len(pairs) / 4, len(broken) / 2, 1) else None
