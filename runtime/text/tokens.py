"""What a text is made of, besides its words, on the way from markup to sentences."""

from dataclasses import dataclass
from enum import Enum, auto

from ..messages import Message
from .normaliser.classes import Class

SOUND_NAMES = (
    "laughter breath quick_breath sigh cough lipsmack mn noise vocalized-noise hissing clucking accent"
)
SOUNDS = tuple(f"[{name}]" for name in SOUND_NAMES.split())
PAIRS = {"<strong>": "</strong>", "<laughter>": "</laughter>"}
TAGS = (*SOUNDS, *PAIRS, *PAIRS.values())  # that some models know
VOID = {"area", "base", "br", "break", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}


class Break(Enum):
    """Each ends a sentence, but for a table's cell, which becomes a comma first."""

    CELL = auto()
    LINE = auto()
    PARAGRAPH = auto()
    SCENE = auto()
    FLUSH = auto()


@dataclass(frozen=True)
class Tag:
    name: str
    attributes: dict[str, str]
    closes: bool = False
    is_empty: bool = False  # it closes itself
    typed: str = ""  # as it stood in running text, where it may be no tag at all

    @property
    def opens(self) -> bool:
        return not (self.closes or self.is_empty or self.name in VOID)


@dataclass(frozen=True)
class Listing:
    """A fenced block of code."""

    text: str


@dataclass(frozen=True)
class Style:
    voice: str = ""
    language: str = ""
    rate: float = 1.0
    volume: float = 1.0


@dataclass(frozen=True)
class Effect:
    name: str  # one of TAGS


@dataclass(frozen=True)
class Phrase:
    """Words whose writer has said how they are read."""

    written: str
    spoken: str  # the words to say in their place; with `ipa` or `pinyin`, the next best thing
    ipa: str = ""
    pinyin: str = ""
    value: Class | None = None  # their class, which can be said once the language is known
    heading: str = ""  # of their column in a table, which is a cue to their class


# A float is a pause in seconds, a bool tells whether speech in quotation marks follows, and a message warns.
Token = str | Break | Tag | Listing | Style | Effect | Phrase | Message | float | bool


class Document(str):
    """The words of a part of a book, whose markup has been parsed already. Its `tokens` are what is read."""

    tokens: list[Token]
    is_html: bool  # then the marks within its words are still to be found

    @classmethod
    def of(cls, words: str, tokens: list[Token], *, is_html: bool) -> "Document":
        document = cls(words)
        document.tokens, document.is_html = tokens, is_html
        return document
