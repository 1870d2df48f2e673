"""Books in plain text, and how to tell one from a list of lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

from ...runtime.text.characters import columns
from .chapters import Section, unwrap
from .text_file import TextFile

SAMPLE = 2_000  # lines that show how a file is laid out
WRAP_WIDTHS = range(24, 135)  # columns
LINES_A_SENTENCE = 8  # at most, on average, in wrapped prose
FULL_LINE = 0.8  # of the width, counting the word that did not fit
NUMBER_WORDS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[- ][a-z]+)?|the [a-z]+(?:st|nd|rd|th)"
)
HEADING = re.compile(
    rf"""(?=[A-Z])(?i:chapter|part|book|chapitre|kapitel|cap[ií]tulo|capitolo)\s+
            (?:\d+|[IVXLC]+|(?i:{NUMBER_WORDS}))(?:\s*[.:\-–—].*|\s+[^a-z\s].*)?
      | (?=[A-Z])(?i:prologue|epilogue|preface|foreword|afterword)(?:\.|\s*[:\-–—].*)?
      | 第\s*[\d〇零一二三四五六七八九十百千两兩]+\s*
            (?:[章回卷话話部篇节節](?:[\s:：、.·].*)?|章[^，。！？]*)
      | (?:序章|序言|楔子|前言|尾声|尾聲|后记|後記|终章|終章
            |プロローグ|エピローグ|프롤로그|에필로그)(?:[\s:：].*)?
      | 제\s*\d+\s*[장화부](?:[\s.:].*)?
      | \#{{1,2}}\s+\S.*""",
    re.VERBOSE,
)
LONGEST_HEADING = 80
SENTENCE_END = re.compile(r"""[.!?…。！？:：]["'”’」』）)\]*_]*$""")
FULL_STOP = re.compile(r"[.!?](?!\w)|[。！？]")
UNDERLINE = re.compile(r"[-=_*~ ]+")


def why_a_book(file: TextFile) -> str | None:
    """What shows that a file is prose, and not a list of lines to be spoken one by one."""
    lines = [line.rstrip() for line in islice(file, SAMPLE)]
    width = _wrap_width(lines)
    headed = [section for section in _sections(lines, width) if section.title is not None]
    with_text = sum(section.has_body for section in headed)
    opens_with_one = any(_is_heading(line.strip()) for line in lines[:5] if not line.startswith("#"))
    if with_text > 1 or (with_text and opens_with_one):
        return "it has chapter headings"
    return "its paragraphs are wrapped" if width else None


def plain_sections(file: TextFile) -> Iterator[Section]:
    width = _wrap_width([line.rstrip() for line in islice(file, SAMPLE)])
    return _sections(map(str.rstrip, file), width)


def _sections(lines: Iterable[str], width: int | None) -> Iterator[Section]:
    section = Section()
    paragraph: list[str] = []
    for line, following in pairwise(chain(lines, [""])):
        in_a_sentence = paragraph and not SENTENCE_END.search(paragraph[-1])
        heading = not in_a_sentence and _is_heading(line.strip())
        if line and not heading and not UNDERLINE.fullmatch(line):
            paragraph.append(line)
            if _runs_on(line, following, width):
                continue
        if paragraph:
            section.paragraphs.append(unwrap(paragraph))
            paragraph = []
        if heading:
            yield section
            title = unwrap([line.strip().lstrip("#")])
            section = Section(title, title)
    yield section


def _is_heading(line: str) -> bool:
    return len(line) <= LONGEST_HEADING and bool(HEADING.fullmatch(line))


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
