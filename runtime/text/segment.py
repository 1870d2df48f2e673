"""What the text front end hands to the engines."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

import regex

from .spans import Aligned, Origins
from .tokens import TAGS

TAG = regex.compile(f"({'|'.join(map(regex.escape, TAGS))})")
UNSPACED_LANGUAGES = ("zh", "yue", "ja")
ENDS_IN_A_MARK = regex.compile(r"[\p{Term}…—][\p{Pe}\p{Pf}\"']*\s*$")


@dataclass(frozen=True)
class Run:
    """A stretch of one language, spelled out and free of marks.

    One with `ipa` or `pinyin` is just the words so pronounced. Its `text` is then the next best thing, for an
    engine that takes no phonemes: homophones, or the words as they were written.
    """

    text: str
    language: str
    written: str = ""  # Japanese before it became kana, which a phonemiser reads better; else empty
    ipa: str = ""  # with ˈ and ˌ for stress, and spaces between words
    pinyin: str = ""  # as in "lv4 se4": a syllable for each character of `text`; 5 is the neutral tone
    origins: Origins = field(default=(), repr=False, compare=False)  # of `aligned`, in the segment's source

    @property
    def aligned(self) -> Aligned:
        """What a phonemiser reads."""
        return Aligned(self.written or self.text, self.origins)

    @property
    def is_exact(self) -> bool:
        return bool(self.ipa or self.pinyin)


@dataclass(frozen=True)
class Segment:
    """A sentence, or as much of one as every engine can take; or, with no runs, a pause."""

    runs: tuple[Run, ...]
    language: str  # of the sentence as a whole
    source: str  # the user's own words, for captions
    tagged: str = ""  # `text` with tags such as [laughter] and <strong> left in; empty if it had none
    pause: float = 0.0  # seconds of silence; only a segment with no runs has any
    # The synthesizer acts on the rest, and no engine does. So they are not in the repr, which keys the cache.
    paragraphs: int = field(default=0, repr=False)  # of a pause that the layout made, its length in theirs
    voice: str = field(default="", repr=False)  # a name or role, in place of the request's
    rate: float = field(default=1.0, repr=False)  # times the request's speed
    volume: float = field(default=1.0, repr=False)  # a factor of amplitude

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    def marked(self, tags: Collection[str], pronounce: Callable[[Run], str] = lambda run: run.text) -> str:
        """`text` with the `tags` that a model knows; exact runs and kana are as `pronounce` writes them."""
        characters: list[str] = []
        for run in self.runs:
            characters += _by_character(run.text, pronounce(run) if run.is_exact or run.written else run.text)
        result, at = "", 0
        for index, part in enumerate(TAG.split(self.tagged or self.text)):
            if index % 2 and self.tagged:
                result += part if part in tags else ""
            else:
                result += "".join(characters[at : at + len(part)])
                at += len(part)
        return result

    def followed_by(self, other: "Segment") -> "Segment":
        """The two as one, in this one's language and style. A line with no mark at its end gets a stop."""
        space = " " * (self.language not in UNSPACED_LANGUAGES)
        joint = ("" if ENDS_IN_A_MARK.search(self.text) else stop_of(self.language)) + space
        tagged = (self.tagged or self.text) + joint + (other.tagged or other.text)
        return replace(
            self,
            runs=(*self.runs, *([Run(joint, self.runs[-1].language)] if joint else []), *other.runs),
            source=(space or " " * (not ENDS_IN_A_MARK.search(self.source))).join(
                [self.source, other.source]
            ),
            tagged=tagged if self.tagged or other.tagged else "",
        )


def stop_of(language: str) -> str:
    return "。" if language in UNSPACED_LANGUAGES else "."


def _by_character(text: str, said: str) -> list[str]:
    """`said`, a piece for each character of `text`. Where it only adds spaces, tags keep their places."""
    rest, pieces = iter(said), []
    for character in text:
        piece = next(rest, "")
        pieces.append(piece + next(rest, "") if piece == " " != character else piece)
    is_aligned = "".join(pieces) == said and "".join(piece[-1:] for piece in pieces) == text
    return pieces if is_aligned else [said, *[""] * (len(text) - 1)]
