"""Which lines of a plain book are headings, and which are only its table of contents."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from typing import NamedTuple

from ...runtime.text.characters import columns
from ...runtime.text.normaliser.classes import ROMAN, roman_value

NUMBER_WORDS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[- ][a-z]+)?|the [a-z]+(?:st|nd|rd|th)"
)
HAN_NUMBER = r"[\d〇零一二三四五六七八九十百千两兩壹贰貳叁參肆伍陆陸柒捌玖拾佰]+"
NUMBERED = rf"""(?=[A-Z])(?i:chapter|stave|canto|chapitre|kapitel|cap[ií]tulo|capitolo)(?:\s+|(?=\d))
            (?:\d+|[IVXLC]+|(?i:{NUMBER_WORDS}))(?:\s*[.:\-–—].*|\s+[^a-z\s].*)?
      | (?:(?:正文卷?|VIP[章卷]节?|作品相关|卷{HAN_NUMBER})\s*|《[^《》]+》\s*|[【\[☆★◆■、\s]+)?
            第\s*{HAN_NUMBER}\s*(?:[章回话話节節集幕](?:[\s:：、.·】\]].*)?|章[^，。！？]*)
      | (?:\d+章|章{HAN_NUMBER})(?:\s[^。]*)?
      | 제\s*\d+\s*[장화](?:[\s.:].*)? | \d+\s*[장화](?:[\s.:](?!.*[다요]\.$).*)?"""
HEADING = re.compile(
    rf"""{NUMBERED}
      | (?=[A-Z])(?i:part|book)\s+(?:\d+|[IVXLC]+|(?i:{NUMBER_WORDS}))(?:\s*[.:\-–—].*|\s+[^a-z\s].*)?
      | (?=[A-Z])(?i:prologue|epilogue|preface|foreword|afterword|interlude)(?:\.|\s*[:\-–—].*)?
      | (?:正文\s*)?(?:(?:第\s*{HAN_NUMBER}\s*[卷部篇]|卷{HAN_NUMBER})(?:[\s:：、.·].*)?
          | (?:序章|序言|楔子|引子|前言|尾声|尾聲|后记|後記|终章|終章|大结局
              |(?:番外[篇編]?|外[传傳伝])(?:{HAN_NUMBER})?
              |プロローグ|エピローグ|あとがき|프롤로그|에필로그|외전)(?:[\s:：（(·].*)?
          | 番外[篇編]?(?:[之、：][^，。！？]*)?)
      | 제\s*\d+\s*부(?:[\s.:].*)?
      | \#{{1,2}}\s+\S.*""",
    re.VERBOSE,
)
CHAPTER = re.compile(NUMBERED, re.VERBOSE)
# A heading only as one of a series: "IV", "4.", "Letter 4", "IV. The Quay", "四、码头".
LABEL = r"(?:(?=[A-Z])(?i:adventure|story|tale|letter|lecture|lesson|episode|section|act|night)\s+)?"
NUMERAL = re.compile(
    LABEL + r"[（【]?(?P<number>[IVXLC]{1,8}|[0-9]{1,4}|[一二三四五六七八九十百零]{1,5})"
    r"(?:[.、）】]?|(?:[.:、．：）】]\s*|\s*[-–—]+\s*|\s+)(?P<title>[^a-z\d\s.].*))"
)
# The same goes for one that runs into its title, as "第一回合" and "第二章讲了" run into a sentence.
RUN_ON = re.compile(
    rf"第\s*(?P<number>{HAN_NUMBER})\s*(?P<unit>[章回节節话話])(?![合课課])(?:.{{0,40}}[^。，：])?"
)
ORNAMENT = re.compile(r"^[=*~—☆★◆◇■●-]{2,}\s*|(?<![=*~—☆★◆◇■●\s-])\s*[=*~☆★◆◇■●—-]{2,}$")
CONTENTS = re.compile(r"(?i:(?:table of )?contents)[.:]?|目\s*[录錄次][:：]?|차\s*례|목\s*차")
SENTENCE_END = re.compile(r"""[.!?…。！？:：]["'”’」』）)\]*_]*$""")
LONGEST_HEADING = 80
FRONT = 2_000  # lines within which a table of contents is looked for
FULL_LINE = 55  # columns


class Line(NamedTuple):
    number: int
    text: str
    after_blank: bool
    before_blank: bool
    after_sentence: bool  # the last text before it was finished, or short
    outdented: bool = False  # it starts at the margin, and the next line does not


class HeadingLines(NamedTuple):
    """Numbers of lines."""

    headings: set[int]  # beyond those that `is_heading` knows by themselves
    contents: set[int]


def is_heading(line: str) -> bool:
    return len(line) <= LONGEST_HEADING and bool(HEADING.fullmatch(bare(line)))


def bare(line: str) -> str:
    """Without the ornaments of "=== Chapter 1 ===". A line may end in a dash of its own."""
    return ORNAMENT.sub("", line) if ORNAMENT.match(line) and len(line) <= LONGEST_HEADING else line


def is_chapter(line: str) -> bool:
    """As opposed to a part, or a preface."""
    return bool(CHAPTER.fullmatch(bare(line)))


def outline(text: Iterable[str]) -> HeadingLines:
    lines = _lines(text)
    front = list(islice(lines, FRONT))
    short = [
        line for line in chain(front, lines) if _may_head(line) or (line.after_blank and _is_title(line))
    ]
    contents = _contents(front, short)
    body = [line for line in short if not contents or line.number > contents[-1].number]
    headings = _run_ons(body)
    if not headings and sum(is_heading(line.text) and is_chapter(line.text) for line in body) < 2:
        listed = {_words(line) for line in contents}
        headings = (
            _series(body)
            or [line for line in body if line.after_blank and _words(line) in listed]
            or _series([line for line in body if line.outdented and not line.text.isascii()], from_one=False)
        )
    return HeadingLines({line.number for line in headings}, {line.number for line in contents})


def _lines(text: Iterable[str]) -> Iterator[Line]:
    last, held = "", None
    after_blank = True
    at_margin = True
    for number, typed in enumerate(text):
        line = bare(typed.strip())
        if held:
            yield held._replace(
                before_blank=not line, outdented=at_margin and bool(line) and typed[0].isspace()
            )
        finished, at_margin = (
            columns(last) < FULL_LINE or bool(SENTENCE_END.search(last)),
            not typed[:1].isspace(),
        )
        held = Line(number, line, after_blank, True, finished) if line else None
        last, after_blank = line or last, not line
    yield from [held] if held else []


def _may_head(line: Line) -> bool:
    return is_heading(line.text) or (
        len(line.text) <= LONGEST_HEADING
        and bool(NUMERAL.fullmatch(line.text) or RUN_ON.fullmatch(line.text))
    )


def _is_title(line: Line) -> bool:
    return line.text.isupper() or (columns(line.text) < FULL_LINE and not SENTENCE_END.search(line.text))


def _words(line: Line) -> tuple[str, ...]:
    """Without a label or a page number."""
    return tuple(re.findall(r"\w+", re.sub(rf"^{LABEL}|(?<=\S)[ .…·]{{3,40}}\d+$", "", line.text).casefold()))


def _contents(front: list[Line], short: list[Line]) -> list[Line]:
    """Entries with no prose between them, which come again as headings. The first to do so ends them."""
    label = next((at for at, line in enumerate(front) if CONTENTS.fullmatch(line.text)), None)
    start = next((at for at, line in enumerate(front) if _may_head(line)), len(front))
    run = list(
        takewhile(
            lambda line: _may_head(line) or _is_title(line), front[start if label is None else label + 1 :]
        )
    )
    if len(run) < 2:
        return []
    for first in run[:4]:  # the first few may be the heads of its columns
        again = [line for line in run if line.number > first.number and _is_same(line, first)]
        if again:
            end = ([line for line in again if _words(line) == _words(first)] or again)[-1]
            run = run[: run.index(end)]
            break
    later = {_words(line)[:length] for line in short if line.number > run[-1].number for length in (1, 2, 3)}
    found = [line for line in run if _words(line)[: 2 if is_heading(line.text) else 1] in later]
    if len(found) < 2 or (label is None and len(found) < sum(map(_may_head, run)) / 2):
        return []
    return [line for line in run if line.number <= found[-1].number + 1]


def _is_same(one: Line, other: Line) -> bool:
    return all(a == b for a, b in zip(_words(one), _words(other), strict=False)) and bool(_words(one))


def _run_ons(lines: list[Line]) -> list[Line]:
    """Those whose number is the next after the heading before, unless a plain heading has that number."""
    series: dict[str, list[tuple[int, Line]]] = {}
    for line in lines:
        if line.after_sentence and (found := RUN_ON.fullmatch(line.text)):
            value, counted = _value(found["number"]), series.setdefault(found["unit"], [])
            if is_heading(line.text) and counted and counted[-1][0] == value:
                counted.pop()
            if is_heading(line.text) or value == (counted[-1][0] if counted else 0) + 1:
                counted.append((value, line))
    return [line for counted in series.values() if len(counted) > 1 for _, line in counted]


def _series(lines: list[Line], *, from_one: bool = True) -> list[Line]:
    """The first kind of numeral that counts up. Those of another kind number its sections.

    A web novel's later volume does not start from one.
    """
    kinds: dict[tuple[bool, bool], list[tuple[int, Line]]] = {}
    for line in lines:
        if not ((line.after_blank or line.outdented) and (found := NUMERAL.fullmatch(line.text))):
            continue
        number, title = found["number"], found["title"]
        is_roman = number[0] in ROMAN
        if (
            title
            and not title.isupper()
            and re.search(r"[.。,，:：;；]$", title)
            and not (is_roman and f"{number}." in line.text)
        ):
            continue  # a sentence, or a step in a list
        if (
            line.before_blank
            or (is_roman and not title)
            or (title and title.isupper())
            or not number.isascii()
            or (title and not title.isascii() and (line.outdented or not SENTENCE_END.search(title)))
        ):
            series = kinds.setdefault((is_roman, bool(title)), [])
            value = _value(number)
            if value == 1 or (0 < value - series[-1][0] <= 2 if series else not from_one):
                series.append((value, line))
    for series in sorted(filter(None, kinds.values()), key=lambda series: series[0][1].number):
        if max(value for value, _ in series) > series[0][0] and all(
            line.after_sentence for _, line in series
        ):  # no page numbers
            return [line for _, line in series]
    return []


def _value(numeral: str) -> int:
    if numeral.isdecimal():
        return int(numeral)
    if numeral[0] in ROMAN:
        return roman_value(numeral)
    total = digits = 0
    for char in numeral.replace("两", "二").replace("兩", "二"):
        value = int(unicodedata.numeric(char))
        total, digits = (total + value * (digits or 1), 0) if value > 9 else (total, 10 * digits + value)
    return total + digits
