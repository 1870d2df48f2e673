"""The request that every way in builds: a text, its options, and what that way in needs of the voice."""

from collections.abc import AsyncIterable, Callable, Collection, Iterable, Iterator
from typing import Any

from pydantic import InstanceOf, SkipValidation

from .errors import BadInput, TooLarge
from .options import SpeechOptions
from .text.tokens import Document
from .threads import check_cancelled
from .validation import check_unicode
from .voices.voice import Voice

PIECE = 200  # characters that are read between looks at whether the caller is still there

Text = str | Iterable[str] | AsyncIterable[str]  # whole, or in pieces as a chat model writes it


class Request(SpeechOptions, arbitrary_types_allowed=True):
    text: SkipValidation[Any] = ""  # a `Text`
    voice: str | InstanceOf[Voice] | None = None  # type: ignore[assignment]  # it may not be saved
    streamed: bool = False  # several chunks a sentence, where the engine can
    background: bool = False  # batch work: waits for interactive requests, and has no limit on its text
    fresh: bool = False  # the phrase cache is neither read nor filled
    may_be_wordless: bool = False  # a text such as "..." is a moment of silence, and no error
    prefer_live: bool = False  # a role picks a voice that runs in real time, if one speaks the language
    live_by_default: bool = False  # the same, but `default_voices` come first; a stream with no voice has it
    prefer_models: tuple[str, ...] = ()  # a role picks a voice of these, if one speaks the language
    saved_voices: SkipValidation[Collection[str] | None] = None  # the only ones that it may use or hear of
    chosen: SkipValidation[dict[str, str] | None] = None  # a voice for each role, kept between requests
    choose: Callable[[list[Voice]], Voice] | None = None  # among equals; makes a role one speaker, if it can

    def __init__(self, text: Text = "", voice: str | Voice | None = None, language: str = "", **options: Any):
        if isinstance(text, bytes) or not isinstance(text, Iterable | AsyncIterable):
            raise BadInput("not_a_string", name="text", field="text")
        super().__init__(**options | {"text": text, "voice": voice, "language": language})

    @classmethod
    def of(cls, options: SpeechOptions, text: Text = "", **others: Any) -> "Request":
        """`options` may have more fields, as a body does."""
        return cls(text, **{name: getattr(options, name) for name in SpeechOptions.model_fields} | others)

    def pieces(self, most: int) -> Iterator[str]:
        """Its text, checked as it comes."""
        from .text.markup.asides import after_reasoning

        length = 0
        for piece in [self.text] if isinstance(self.text, str) else self.text:
            check_unicode(piece, "text")
            length += len(piece)
            if length > most and not self.background:
                raise TooLarge("text_too_long", most=most, field="text")
            if isinstance(piece, Document):
                yield piece
                continue
            piece = after_reasoning(piece) if piece is self.text else piece
            for start in range(0, len(piece), PIECE):
                check_cancelled()
                yield piece[start : start + PIECE]
