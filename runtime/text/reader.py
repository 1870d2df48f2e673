"""From text, whole or in pieces, to the segments that engines speak."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

import regex

from ..errors import BadInput
from ..messages import Message
from .characters import CJK, SOUND, printable_pieces
from .dialogue import with_dialogue
from .effects import Effects
from .language import Detector, normalise_language
from .lexicon import Lexicon
from .links import LINK
from .lookahead import Lookahead
from .markup.elements import Elements
from .markup.inline import in_page
from .markup.lines import Lines
from .readings import Readings
from .segment import Segment
from .segmenter import Segmenter, cleaned, stretches
from .sentences import Sentence, Sentences
from .ssml import LONGEST_PAUSE, Ssml
from .tables import with_commas
from .tokens import Break, Document, Style, Token

SOUND_NEXT = regex.compile(rf"\s*(?:{SOUND.pattern})", SOUND.flags)
# In "当 x = y 时" the letters are no sign of another language.
VARIABLE = regex.compile(r"(?<![\p{Latin}'’])[a-z](?![\p{Latin}'’])")
HAS_CJK = regex.compile(f"[{CJK}]")
PARAGRAPHS = {Break.PARAGRAPH: 1, Break.SCENE: 2}  # the pause at each, in paragraph pauses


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
        self._pieces, self._effects = iter(pieces), Effects()
        self._style, self._quoted = Style(), False

    def __iter__(self) -> Iterator[Segment]:
        """A <break> takes the place of the pause that the layout would give."""
        seconds: float | None = None
        paragraphs, has_spoken = 0, False
        for part in self._sentences():
            if isinstance(part, float):
                seconds = min(round((seconds or 0) + part, 3), LONGEST_PAUSE)
            elif isinstance(part, Style):
                self._style = part
            elif isinstance(part, bool):
                self._quoted = part
            elif isinstance(part, Break):
                paragraphs = max(paragraphs, PARAGRAPHS.get(part, 0))
            elif isinstance(part, Sentence):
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
        first, protected = next(self._pieces, ""), self._readings.protected
        typed = Lookahead(printable_pieces(chain([first], self._pieces)))
        tokens: Iterable[Token] = Elements(Lines(typed, protected))
        if is_parsed := isinstance(first, Document):
            tokens = in_page(first.tokens, protected) if first.is_html else first.tokens
        text = Lookahead(with_commas(Ssml(tokens, self._options.warn)))
        return Sentences(
            Lookahead(with_dialogue(text)) if self._options.dialogue_voice else text,
            is_held=self._readings.holds_stop,
            sound_ahead=lambda: is_parsed or bool(typed.arrived(SOUND_NEXT)),
            ordinal_stops=lambda: self._detector().latin != "en",
            low_latency=self._options.low_latency,
        )

    def _paragraph_pause(self, language: str, paragraphs: int) -> Iterator[Segment]:
        if (each := self._options.paragraph_pause) is not None:
            yield Segment((), language, "", pause=each * paragraphs, paragraphs=paragraphs)

    def _segments(self, sentence: Sentence) -> Iterator[Segment]:
        if not (sentence.text.strip() or sentence.spans):
            return
        sentence, style = cleaned(sentence, self._readings), self._style
        words = "".join(stretch.text for stretch, _ in stretches(sentence))
        words = VARIABLE.sub(" ", words) if HAS_CJK.search(words) else words
        languages = self._detector().detect(LINK.sub(" ", words))
        for segment in Segmenter(languages, self._readings).segments(sentence, self._effects):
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
