"""What books of every kind share: paragraphs under headings, gathered into chapters."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...runtime.messages import Message
from ...runtime.text.characters import has_words
from .documents import SCENE_BREAK, joined
from .item import Item

LONGEST_TITLE = 300  # characters
TITLE_PAGE = 200  # characters; front matter this short opens the first chapter


@dataclass
class Section:
    title: str | None = None  # None for what comes before the first chapter
    heading: str = ""  # as it is spoken
    paragraphs: list[str] = field(default_factory=list)
    problem: Message | None = None

    @property
    def text(self) -> str:
        parts = list(filter(None, [self.heading, *self.paragraphs]))
        return joined(each for at, each in enumerate(parts) if each != SCENE_BREAK or 0 < at < len(parts) - 1)

    @property
    def has_body(self) -> bool:
        return bool(self.problem) or any(map(has_words, self.paragraphs))


def chapters(sections: Iterable[Section]) -> Iterator[Item]:
    """A bare heading such as "Part One", or a title page, is spoken at the start of the next chapter."""
    waiting: list[Section] = []
    number = 0
    for section in sections:
        if (
            section.heading
            and section.paragraphs
            and folded(section.paragraphs[0]) == folded(section.heading)
        ):
            del section.paragraphs[0]
        if waiting and section.heading and folded(waiting[-1].text) == folded(section.heading):
            waiting.pop()  # web novels often give a heading twice
        if not section.has_body or (section.title is None and len(section.text) <= TITLE_PAGE):
            waiting += [section] if has_words(section.text) else []
            continue
        if _are_contents(waiting, section):
            waiting = [each for each in waiting if each.title is None]
        number += 1
        yield _chapter(number, [*waiting, section])
        waiting = []
    if waiting:
        yield _chapter(number + 1, waiting)


def folded(title: str) -> str:
    """The same for two that differ in case or punctuation alone."""
    return " ".join(re.findall(r"\w+", title[:LONGEST_TITLE].casefold()))


def _are_contents(bare: list[Section], following: Section) -> bool:
    """Headings with nothing under them are a table of contents if the next chapter is one of them."""
    titles, wanted = (
        [f"{folded(each.title)} " for each in bare if each.title],
        f"{folded(following.title or '')} ",
    )
    return len(titles) > 1 and any(title.startswith(wanted) or wanted.startswith(title) for title in titles)


def _chapter(number: int, sections: list[Section]) -> Item:
    text, title = joined(section.text for section in sections), str(sections[-1].title or "")
    return Item(f"chapter {number}", text, title=title, problem=sections[-1].problem)
