"""From text, whole or in pieces, to the segments that engines speak."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace

import regex

from ..errors import BadInput
from ..messages import Message
from .characters import (
    BREAKS,
    CJK,
    LONGEST_PAUSE,
    PARAGRAPH,
    QUOTE,
    SCENE,
    SOUND,
    UNQUOTE,
    printable_pieces,
    tidy,
)
from .dialogue import with_dialogue
from .language import Detector, normalise_language
from .lexicon import Lexicon
from .links import LINK
from .lookahead import Lookahead
from .markup.asides import without_asides
from .markup.elements import Elements
from .markup.lines import Lines
from .normaliser import Normaliser
from .pronunciation import with_phrases
from .readings import Readings
from .segment import Segment
from .sentences import Sentences
from .ssml import SsmlText, Style
from .tags import Tagger, untagged

SOUND_NEXT = regex.compile(rf"\s*(?:{SOUND.pattern})", SOUND.flags)
# In "当 x = y 时" the letters are no sign of another language.
VARIABLE = regex.compile(r"(?<![\p{Latin}'’])[a-z](?![\p{Latin}'’])")
HAS_CJK = regex.compile(f"[{CJK}]")
PARAGRAPHS = {PARAGRAPH: 1, SCENE: 2}  # the pause at each, in paragraph pauses


@dataclass(frozen=True)
class ReadingOptions:
    """What a request and the installed voices add to a reading."""

    warn: Callable[[Message], None] = lambda warning: None
    paragraph_pause: float | None = None  # seconds
    dialogue_voice: str = ""
    low_latency: bool = False  # a long first sentence is cut after its first clause
    languages: Collection[str] = ()  # that the voices speak
    detected: Collection[str] = ()  # that `auto` chooses among: the named voice's, or else all of those
    language_of: Callable[[str], str | None] = lambda voice: None


def read(
    pieces: Iterable[str],
    language: str = "auto",
    lexicon: Lexicon | None = None,
    hint: str | None = None,
    options: ReadingOptions | None = None,
) -> Iterator[Segment]:
    """Each segment as soon as it is complete. `hint`, the voice's language, settles what is still open."""
    return iter(
        Reader(
            pieces, language, lexicon.readings() if lexicon else Readings(), hint, options or ReadingOptions()
        )
    )


class Reader:
    def __init__(
        self,
        pieces: Iterable[str],
        language: str,
        readings: Readings,
        hint: str | None,
        options: ReadingOptions,
    ) -> None:
        self._language, self._readings, self._hint, self._options = language, readings, hint, options
        self._detectors: dict[tuple[str, str | None], Detector] = {}
        self._tagger = Tagger()
        self._style, self._quoted = Style(), False
        self._text = Lookahead(printable_pieces(pieces))
        self._script = SsmlText(Elements(Lines(self._text, readings.protected)), options.warn)

    def __iter__(self) -> Iterator[Segment]:
        """A <break> takes the place of the pause that the layout would give."""
        seconds: float | None = None
        paragraphs, has_spoken = 0, False
        for part in self._sentences():
            if isinstance(part, float):
                seconds = min(round((seconds or 0) + part, 3), LONGEST_PAUSE)
            elif part in self._script.styles:
                self._style = self._script.styles[part]
            elif part in (QUOTE, UNQUOTE):
                self._quoted = part == QUOTE
            elif part in BREAKS:
                paragraphs = max(paragraphs, PARAGRAPHS.get(part, 0))
            else:
                for segment in self._segments(part):
                    if seconds:
                        yield Segment((), segment.language, "", pause=seconds)
                    elif seconds is None and paragraphs and has_spoken:
                        yield from self._paragraph_pause(segment.language, paragraphs)
                    seconds, paragraphs, has_spoken = None, 0, True
                    yield segment
        if seconds:
            yield Segment((), self._detector().detect("").main, "", pause=seconds)

    def _sentences(self) -> Sentences:
        text = Lookahead(self._script)
        return Sentences(
            Lookahead(with_dialogue(text)) if self._options.dialogue_voice else text,
            is_held=self._readings.holds_stop,
            sound_ahead=lambda: bool(self._text.arrived(SOUND_NEXT)),
            ordinal_stops=lambda: self._detector().latin != "en",
            low_latency=self._options.low_latency,
        )

    def _paragraph_pause(self, language: str, paragraphs: int) -> Iterator[Segment]:
        if (each := self._options.paragraph_pause) is not None:
            yield Segment((), language, "", pause=each * paragraphs, paragraphs=paragraphs)

    def _segments(self, sentence: str) -> Iterator[Segment]:
        phrases, readings, style = self._script.phrases, self._readings, self._style
        if not sentence.strip() or not (source := tidy(without_asides(sentence, readings.has))):
            return
        source = with_phrases(source, phrases.hold, readings.has)
        words = phrases.expand(untagged(source), lambda phrase: phrase.spoken)
        words = VARIABLE.sub(" ", words) if HAS_CJK.search(words) else words
        languages = self._detector().detect(LINK.sub(" ", words))
        for segment in Normaliser(languages, readings, phrases).segments(source, self._tagger):
            yield replace(segment, voice=self._voice(), rate=style.rate, volume=style.volume)

    def _voice(self) -> str:
        return self._style.voice or self._options.dialogue_voice * self._quoted

    def _detector(self) -> Detector:
        """One for each language and accent, so that an aside in another does not sway what follows it."""
        language, voice = self._language, self._voice()
        if self._style.language:
            try:
                language = normalise_language(self._style.language, set(self._options.languages))
            except BadInput:
                self._options.warn(Message("tag_language", tag=self._style.language[:20]))
        key = language, (voice and self._options.language_of(voice)) or self._hint
        if key not in self._detectors:
            self._detectors[key] = Detector(*key, () if voice else self._options.detected)
        return self._detectors[key]
