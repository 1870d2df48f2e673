"""The request that every way in builds."""

import re
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral, Real

from .errors import BadInput, Cancelled, TooLarge
from .messages import Message
from .settings import QUALITY_STEPS
from .voices.voice import Voice

SLOWEST, FASTEST = 0.25, 4.0
LOUDEST = 4.0
MAX_SEED = 2**63 - 1
MAX_INSTRUCT = 500  # characters
PIECE = 200  # characters that are read between looks at whether the caller is still there
SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Request:
    text: str | Iterable[str]  # whole, or in pieces as a chat model writes it
    voice: str | Voice | None = None  # MODEL/NAME, NAME, a role such as female_zh, or None
    language: str = "auto"
    speed: float = 1.0
    seed: int = 0
    quality: str | None = None  # None follows the settings
    instruct: str | None = None
    streamed: bool = False  # several chunks a sentence, where the engine can
    background: bool = False  # batch work: waits for interactive requests, and has no limit on its text
    fresh: bool = False  # the phrase cache is neither read nor filled
    prefer_live: bool = False  # a role picks a voice that runs in real time, if one speaks the language
    live_by_default: bool = False  # the same, but `default_voices` come first; a stream with no voice has it
    volume: float = 1.0  # a factor of amplitude; peaks that would clip are rounded off
    dialogue_voice: str | None = None  # a name or role, for speech in quotation marks
    prefer_models: tuple[str, ...] = ()  # a role picks a voice of these, if one speaks the language
    saved_voices: Collection[str] | None = None  # the only ones that it may use or hear of, by name or id
    chosen: dict[str, str] | None = None  # a voice for each role and language, kept between requests
    choose: Callable[[list[Voice]], Voice] | None = None  # among equals; makes a role one speaker, if it can

    def __post_init__(self) -> None:
        if isinstance(self.text, bytes) or not isinstance(self.text, Iterable):
            raise BadInput("text must be a string.", field="text")
        for name in ("text", "voice", "language", "instruct", "dialogue_voice"):
            if isinstance(value := getattr(self, name), str):
                check_unicode(value, name)
        if not isinstance(self.speed, Real) or not SLOWEST <= self.speed <= FASTEST:
            raise BadInput(f"speed must be from {SLOWEST} to {FASTEST:g}, not {self.speed!r}.", field="speed")
        if not isinstance(self.volume, Real) or not 0 <= self.volume <= LOUDEST:
            raise BadInput(f"volume must be from 0 to {LOUDEST:g}, not {self.volume!r}.", field="volume")
        if not isinstance(self.seed, Integral) or not 0 <= self.seed <= MAX_SEED:
            raise BadInput(f"seed must be a whole number from 0 to {MAX_SEED}.", field="seed")
        if self.quality not in (None, *QUALITY_STEPS):
            raise BadInput(f"quality must be best or fast, not {self.quality!r}.", field="quality")
        if len(self.instruct or "") > MAX_INSTRUCT:
            raise TooLarge(
                Message(
                    f"instruct may have at most {MAX_INSTRUCT} characters.",
                    "instruction_too_long",
                    most=MAX_INSTRUCT,
                ),
                field="instruct",
            )


def pieces_of(request: Request, most: int, left: threading.Event | None) -> Iterator[str]:
    """Its text, checked as it comes. Setting `left` stops the reading."""
    length = 0
    for piece in [request.text] if isinstance(request.text, str) else request.text:
        check_unicode(piece, "text")
        length += len(piece)
        if length > most and not request.background:
            raise TooLarge(
                Message(
                    f"The text has more than {most:,} characters. Send it in parts, "
                    "use the batch command, or raise the max_text setting.",
                    "text_too_long",
                    most=most,
                ),
                field="text",
            )
        for start in range(0, len(piece), PIECE):
            if left and left.is_set():
                raise Cancelled("The request was cancelled.")
            yield piece[start : start + PIECE]


def check_unicode(text: str, field: str) -> None:
    if found := SURROGATE.search(text):
        raise BadInput(
            Message(
                f"{field} has a lone surrogate (U+{ord(found[0]):04X}) at character {found.start()}. "
                "Send valid UTF-8.",
                "broken_character",
            ),
            field=field,
        )
