"""Subtitles: an item for each speaker's part of each cue, with its times."""

import html
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import accumulate, chain, pairwise

import regex

from ...runtime.inference.lengths import expected_seconds
from ...runtime.messages import Message
from ...runtime.text.characters import has_words
from .documents import unwrap
from .item import Item
from .speakers import ACTION, NAME, labelled, may_speak, without_directions
from .subtitle_formats import Subtitle, subtitles_in
from .text_file import TextFile

STYLING = re.compile(r"<rt>[^<]*|</?[A-Za-z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}|\u2060")
VOICE_SPAN = re.compile(r"<v(?:\.[^\s>]*)? ([^<>]+)>")
AFTER_VOICE = "\0"  # which no line holds
LINE_BREAK = re.compile(r"\\[Nn]|<br ?/?>|(?=<v[ .])|(?<=[.!?。！？])\s+(?=[-–] ?[^\W\da-z])")
NEW_TURN = re.compile(r"\s*(?:[-–—](?!\d)|>>+)")
SOUND_LABEL = re.compile(r"(?i)music|applause|laughter|silence|noise|inaudible|.*ing|.*[音声乐]")
STARRED = re.compile(r"\*[^*.!?。！？]+\*")  # a whole line, as some write a sound
LATEST = 24 * 3600  # seconds; a mistyped hour would otherwise fill the disk with silence
TURN_PAUSE, TURN_LEAST = 0.25, 0.4  # seconds between two speakers in a cue, and beyond their letters'
TOUCHING = 0.05  # seconds between cues that roll
GROWN_SHARE = 0.45  # of the cues are left, at most, if they grew by words. Rolling ones leave a half


def read_subtitles(file: TextFile, cast: Collection[str] = ()) -> Iterator[Item]:
    """Cues with no words, such as ♪ or [door creaks], are left out."""
    cues = _unrolled(_grown([cue._replace(lines=list(_plain(cue.lines))) for cue in subtitles_in(file)]))
    speakers = _speakers([labelled(NEW_TURN.sub("", line, 1)) for cue in cues for line in cue.lines], cast)
    speaker = ""  # who goes on until another is named
    for cue in cues:
        turns = list(_turns(cue.lines, speakers, cue.speaker or speaker))
        speaker = turns[-1][0] if turns else speaker
        yield from _timed(cue, [(name, text) for name, text in turns if has_words(text)])


def _plain(lines: list[str]) -> Iterator[str]:
    for typed in chain.from_iterable(map(LINE_BREAK.split, lines)):
        line = html.unescape(STYLING.sub("", VOICE_SPAN.sub(rf"\1{AFTER_VOICE}", typed))).replace("\\h", " ")
        yield from filter(None, ["" if STARRED.fullmatch(line.strip()) else " ".join(line.split())])


def _speakers(lines: list[tuple[str, str]], cast: Collection[str]) -> set[str]:
    """A name that comes once needs other speakers around it: "Listen: it is late" has a colon too."""
    counts = Counter(name for name, _ in lines)
    sure = {
        name
        for name, count in counts.items()
        if name.casefold() in cast
        or (may_speak(name) and (count > 1 or name.isupper() or name[-1].isdecimal()))
    }
    return sure | {name for name, rest in lines if sure and may_speak(name) and not rest[:1].islower()}


def _touch(before: Subtitle, cue: Subtitle) -> bool:
    return bool(before.span and cue.span and cue.span[0] - before.span[1] < TOUCHING)


def _grown(cues: list[Subtitle]) -> list[Subtitle]:
    """Some captions give a cue again for each word, as that is added or lit up."""
    merged = cues[:1]
    for before, cue in pairwise(cues):
        first, so_far = merged[-1].span, " ".join(before.lines)
        grows = so_far and len(cue.lines) == len(before.lines) and " ".join(cue.lines).startswith(so_far)
        if first and cue.span and grows and _touch(before, cue):
            merged[-1] = merged[-1]._replace(span=(first[0], cue.span[1]), lines=cue.lines)
        else:
            merged.append(cue)
    return merged if len(merged) < len(cues) * GROWN_SHARE else cues


def _unrolled(cues: list[Subtitle]) -> list[Subtitle]:
    """Automatic captions show the line before above each new one."""

    def repeated(before: Subtitle, cue: Subtitle) -> int:
        counts = range(1, len(cue.lines) + 1) if _touch(before, cue) else ()
        return max((count for count in counts if before.lines[-count:] == cue.lines[:count]), default=0)

    pairs = [(repeated(before, cue), cue) for before, cue in pairwise(cues)]
    rolling = sum(0 < count < len(cue.lines) for count, cue in pairs)
    if rolling <= len(cues) / 8:  # someone may simply say a thing twice
        return cues
    return [*cues[:1], *(cue._replace(lines=cue.lines[count:]) for count, cue in pairs)]


def _turns(lines: list[str], speakers: set[str], speaker: str) -> Iterator[tuple[str, str]]:
    said: list[str] = []
    for line in lines:
        dash = NEW_TURN.match(line)
        name, line = _named(line[dash.end() if dash else 0 :].strip(), speakers)
        if name or dash:
            yield from [(speaker, without_directions(unwrap(said), in_subtitles=True))] if said else []
            speaker, said = name, []
        said.append(line)
    yield from [(speaker, without_directions(unwrap(said), in_subtitles=True))] if said else []


def _named(line: str, speakers: set[str]) -> tuple[str, str]:
    if AFTER_VOICE in line:
        name, _, rest = line.partition(AFTER_VOICE)
        return name.strip(), rest
    name, rest = labelled(line)
    if name in speakers or (name and line[0] in "[【"):
        return name, rest
    name, _, rest = line.removeprefix("[").partition("]")
    is_sound = SOUND_LABEL.fullmatch(name) or ACTION.fullmatch(name)
    is_name = line.startswith("[") and regex.fullmatch(NAME, name) and may_speak(name) and not is_sound
    return (name, rest) if is_name and has_words(rest) else ("", line)


def _timed(cue: Subtitle, turns: list[tuple[str, str]]) -> Iterator[Item]:
    """Speakers share a cue's time by the length of their words."""
    start, end = cue.span or (0, 0)
    fault = (
        "cue_times" if not cue.span else "cue_backwards" if end <= start else "cue_too_late" * (end > LATEST)
    )
    shares = [0, *accumulate(expected_seconds(text) + TURN_LEAST for _, text in turns)]
    for (speaker, text), (before, after) in zip(turns, pairwise(shares), strict=True):
        first, last = (round(start + (end - start) * share / shares[-1], 6) for share in (before, after))
        last -= min(TURN_PAUSE, (last - first) / 4) * (after < shares[-1])
        yield Item(
            cue.place, text, span=(first, last), speaker=speaker, problem=Message(fault) if fault else None
        )
