"""Chapters from the headings of one HTML text, which is what every kind of document is converted to."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import groupby

from .chapters import Section, folded
from .documents import Block
from .headings import CONTENTS, SENTENCE_END, is_heading

PAGE_NUMBER = re.compile(r"(?<=\S)[ .…·,]+\d+$")


def html_sections(blocks: list[Block]) -> Iterator[Section]:
    blocks = without_contents(blocks)
    starts, section = chapter_starts(blocks), Section()
    for index, block in enumerate(blocks):
        if index in starts:
            yield section
            section = Section(block.text, block.text)
        else:
            section.paragraphs.append(block.text)
    yield section


def chapter_starts(blocks: list[Block]) -> set[int]:
    """At the highest level that is used more than once. Failing that, at lines such as "Chapter 1"."""
    counts = Counter(block.level for block in blocks if block.level)
    level = min((level for level in counts if counts[level] > 1), default=0)
    named = {index for index, block in enumerate(blocks) if is_heading(block.text)}
    if len(named) > 1 and len(named) > sum(count for each, count in counts.items() if each <= level):
        return named
    return {index for index, block in enumerate(blocks) if 0 < block.level <= (level or min(counts))}


def without_contents(blocks: list[Block], titles: Collection[str] = ()) -> list[Block]:
    """A run of the book's `titles` or headings, or whatever follows "Contents" that is no sentence."""
    known = {folded(title) for title in (*titles, *(block.text for block in blocks if block.level))}

    def is_entry(block: Block) -> bool:
        spellings = {folded(block.text), folded(PAGE_NUMBER.sub("", block.text))} - {""}
        return not block.level and not known.isdisjoint(spellings)

    kept: list[Block] = []
    is_labelled = False
    for are_entries, group in groupby(blocks, is_entry):
        run = list(group)
        for block in [] if are_entries and (is_labelled or len(run) > 2) else run:
            is_listed = not block.level and not SENTENCE_END.search(block.text)
            is_first_chapter = not known and is_heading(block.text)  # `chapters` tells those from entries
            is_labelled = bool(CONTENTS.fullmatch(block.text)) or (
                is_labelled and is_listed and not is_first_chapter
            )
            kept += [] if is_labelled else [block]
    return kept
