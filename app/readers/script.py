"""A script of "Ana: …" lines: an item for each turn."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from ...runtime.text.characters import has_words
from .documents import unwrap
from .item import Item
from .speakers import is_scene_label, labelled, may_speak, without_directions

SLUG_LINE = re.compile(r"\s*(?:INT|EXT)\b[./]")  # a screenplay's place and time
SAMPLE = 2_000  # lines
DISTINCT_SHARE = 0.75  # of the labels, at most. A glossary's are all different
LABELLED_SHARE = 0.6  # of the lines that are spoken


def is_script(lines: Iterable[str]) -> bool:
    """Most lines have a speaker, and the speakers take turns."""
    spoken = (line for line in islice(lines, SAMPLE) if has_words(without_directions(line)))
    labels = [labelled(line)[0] for line in spoken]
    names = Counter(label.casefold() for label in labels if may_speak(label))
    return 1 < len(names) <= names.total() * DISTINCT_SHARE and names.total() >= LABELLED_SHARE * len(labels)


def read_script(lines: Iterable[str], cast: Collection[str], unit: str = "line") -> Iterator[Item]:
    """A line with no name carries on the turn above it. After an empty line, it is the narrator's."""
    place, speaker, turn = "", "", list[str]()
    spellings: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        name, rest = labelled(line, cast)
        is_cast = name.casefold() in cast
        if is_cast or may_speak(name):
            yield from _turn(place, speaker, turn)
            place, speaker, turn = f"{unit} {number}", spellings.setdefault(name.casefold(), name), [rest]
        elif not line.strip() or is_scene_label(name) or SLUG_LINE.match(line):
            if any(map(has_words, turn)):  # else the name stands above its words
                yield from _turn(place, speaker, turn)
                speaker, turn = "", []
        else:
            place = place if turn else f"{unit} {number}"
            turn.append(line)
    yield from _turn(place, speaker, turn)


def _turn(place: str, speaker: str, lines: list[str]) -> Iterator[Item]:
    if has_words(text := without_directions(unwrap(map(without_directions, lines)))):
        yield Item(place, text, speaker=speaker)
