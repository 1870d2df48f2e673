"""Books in Markdown. Chapters are cut out a line at a time, so that only one is ever parsed at once."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise

from .chapters import Section
from .documents import markdown_blocks
from .gutenberg import without_boilerplate
from .plain_book import plain_sections
from .text_file import TextFile

HASHES = re.compile(r" {0,3}(#{1,6})(?:\s|(?=[^\x00-\x7f]))")  # Chinese is often typed with no space
UNDERLINE = re.compile(r" {0,3}(=+|-{2,})\s*")
FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
METADATA = re.compile(r"---\s*\n[\w-]+:.*?\n(---|\.\.\.)[ \t]*\n", re.DOTALL)
METADATA_WITHIN = 100  # lines


def markdown_sections(file: TextFile) -> Iterator[Section]:
    """Chapters start at the highest level of heading that is used more than once."""
    counts = Counter(level for level, _ in _levelled(file) if level)
    if not counts and any(section.title for section in plain_sections(file)):  # "Chapter 1", unmarked
        yield from plain_sections(file)
        return
    chapter_level = min((level for level in counts if counts[level] > 1), default=min(counts, default=0))
    lines: list[str] = []
    opening = 0
    for level, line in _levelled(file):
        if 0 < level <= chapter_level:
            yield _section(lines, is_chapter=opening == chapter_level)
            lines, opening = [], level
        lines.append(line)
    yield _section(lines, is_chapter=opening > 0)


def _section(lines: list[str], *, is_chapter: bool) -> Section:
    blocks = markdown_blocks(lines)
    texts = [block.text for block in blocks]
    if is_chapter and blocks and blocks[0].level:
        return Section(texts[0], texts[0], texts[1:])
    return Section("" if is_chapter else None, "", texts)


def _levelled(file: TextFile) -> Iterator[tuple[int, str]]:
    """Each line after the YAML front matter, with its level if it is a heading and else 0."""
    metadata = METADATA.match("".join(islice(file, METADATA_WITHIN)))
    lines = without_boilerplate(islice(file, metadata[0].count("\n") if metadata else 0, None))
    fence, after_blank, was_underlined = "", True, False
    for line, following in pairwise(chain(lines, [""])):
        level = 0
        if found := FENCE.match(line):
            fence = "" if fence and found[1].startswith(fence) else fence or found[1]
        elif not fence and (found := HASHES.match(line)):
            level, line = len(found[1]), f"{found[1]} {line[found.end() :]}\n"
        elif not fence and after_blank and line.strip() and UNDERLINE.fullmatch(following):
            level = 1 if "=" in following else 2
            line = f"# {line}"
        elif was_underlined:
            line = "\n"
        was_underlined = bool(level) and not found
        after_blank = not line.strip()
        yield level, line
