"""The one path from a request to audio."""

import logging
import os
from collections.abc import AsyncIterable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Self, overload

from . import catalogue
from .engines import Utterance
from .errors import BadInput, Damaged, NotFound, SpeechError
from .families import family_of, follows_instructions
from .merging import merged
from .messages import Message
from .models import ModelFolder
from .options import FASTEST, LOUDEST, SLOWEST
from .request import Request, Text
from .scheduling.async_stream import AsyncStream
from .scheduling.cache import PhraseCache
from .scheduling.scheduler import Scheduler
from .scheduling.stream import Listener, Stream, Summary
from .settings import Settings, load_settings
from .speech import Speech
from .system import machine
from .system.privacy import make_private
from .text import Lexicon, Run, Segment, normalise_language
from .voices.cast import Cast
from .voices.saved import SavedVoices
from .voices.selection import Selection, find_voice, nothing_to_speak_with, role_of, runs_live
from .voices.voice import Voice, first_of_each_model, presets

WORDLESS_SECONDS = 0.25
LONGEST_WHEN_FULL = 1000  # characters that are read, to see if the cache has them, when the queue is full

logger = logging.getLogger(__name__)


class Synthesizer:
    """Speaks text with the installed models. Safe to share between threads; loads nothing until asked."""

    def __init__(self, settings: Settings | None = None, **overrides: str | float | os.PathLike[str]) -> None:
        """Any setting may be given by name, as in `Synthesizer(models="/srv/models", threads=2)`."""
        self.settings = settings or load_settings(None, **overrides)
        data: Path = self.settings.data
        make_private(data)
        self.models = ModelFolder(self.settings.models)
        self.lexicon = Lexicon(data / "lexicon.json")
        self.listeners: list[Listener] = []  # each is told of every stream that ends
        cache = PhraseCache(
            data / "cache",
            self.settings.cache_memory_mb * machine.MB,
            self.settings.cache_disk_mb * machine.MB,
        )
        self.saved_voices = SavedVoices(data / "voices", cache.forget_voice)
        self.scheduler = Scheduler(self.settings, cache, self.models.check)

    def say(self, text: str, voice: str | None = None, **options: Any) -> Speech:
        """Speak the whole text.

        Args:
            text: Plain text, Markdown, HTML or SSML.
            voice: MODEL/NAME, a unique NAME, or a role such as female_zh. By default, the best for the text.
            options: The fields of `SpeechOptions`, such as `language`, `speed`, `seed` and `instruct`.

        Returns:
            The audio, in a chunk for each sentence.

        Raises:
            SpeechError: For any refusal or failure. Its `code` says which kind.
        """
        return self.open(Request(text, voice, **options)).collect()

    @overload
    def stream(self, text: Iterable[str], voice: str | None = None, **options: Any) -> Stream: ...

    @overload
    def stream(self, text: AsyncIterable[str], voice: str | None = None, **options: Any) -> AsyncStream: ...

    def stream(self, text: Text, voice: str | None = None, **options: Any) -> Stream | AsyncStream:
        """Chunks as they are made, for `for` or `async for`. Closing the stream cancels the rest.

        The arguments are those of `say`, but the text may also come in pieces, from an iterable or an async
        iterable. `FLUSH` among them speaks what is waiting. If no voice is named, a live one is chosen.
        """
        request = Request(text, voice, streamed=True, **options)
        return AsyncStream(self.open, request) if isinstance(text, AsyncIterable) else self.open(request)

    def open(self, request: Request) -> Stream:
        """Take a place in the queue, check a request and choose its voice. Work starts at the first read.

        With text in pieces, this waits for the first sentence, which decides the voice.
        """
        if request.streamed and not request.voice:
            request = request.but(live_by_default=True)
        try:
            with self._place(request) as has_room:
                cast, known, coming = self._prepare(request)
                if not has_room and not self.scheduler.has_cached(merged(known)):
                    raise self.scheduler.busy()
        except SpeechError as error:
            Summary("", error.code, cached=False).log()
            error.logged = True
            raise
        return Stream(
            self.scheduler,
            cast,
            known,
            coming,
            background=request.background,
            fresh=request.fresh,
            streamed=request.streamed,
            listeners=self.listeners,
        )

    def read(self, request: Request) -> tuple[list[Utterance], list[Message]]:
        """What a whole text would have its voices speak, and its warnings. It takes no place in the queue."""
        cast, known, _ = self._prepare(request)
        return merged(known), cast.warnings

    def segments(self, text: str, language: str = "auto") -> list[Segment]:
        """What would be spoken. Loads no model."""
        return [segment for segment, _ in self.preview(Request(text, language=language))[0]]

    def preview(self, request: Request) -> tuple[list[tuple[Segment, Voice | None]], list[Message]]:
        """A request's segments with their voices, and its warnings. It needs no voice unless it names one."""
        with self._place(request):
            voices = self.voices(request.saved_voices)
            cast, reading = self._read(request, voices)
            segments = [segment for segment in reading if segment.runs or segment.pause]
            speakers: list[Voice | None] = [None] * len(segments)
            with suppress(*[] if request.voice else [SpeechError]):
                if any(segment.runs for segment in segments):
                    self._choose(cast, voices, segments)
                    speakers = [cast.voice_for(segment) for segment in segments]
        self.scheduler.leave(request.background, [])
        return list(zip(segments, speakers, strict=True)), cast.warnings

    def voices(self, saved: Collection[str] | None = None) -> list[Voice]:
        """Every preset, and the `saved` voices of these names or ids; by default all."""
        models = self.models.usable()
        own = [voice for voice in self.saved_voices.voices(models) if saved is None or voice.is_among(saved)]
        return [*chain.from_iterable(map(presets, models)), *own]

    def voice(self, name: str) -> Voice:
        """The voice called MODEL/NAME, or NAME where that is unique."""
        voice = self._named_voice(name, self.voices())
        if voice is None:
            raise BadInput("is_a_role", name=name, field="voice")
        return voice

    def save_voice(self, voice: Voice, *, replace: bool = False) -> Voice:
        saved = self.saved_voices.save(voice, self.models.usable(), replace=replace)
        with suppress(SpeechError):  # the voice is safe, and its first request will say what is wrong
            self.scheduler.measure_level(saved)
        return saved

    def can_instruct(self, voice: str | None) -> bool:
        """Whether a request for this voice or role may carry an instruction."""
        voices = self.voices()
        named = self._named_voice(voice, voices)
        return any(follows_instructions(each) for each in ([named] if named else voices))

    def utterance(self, request: Request, segment: Segment, voice: Voice, opening: bool) -> Utterance:
        """`opening` marks a request's first sentence."""
        options = family_of(voice.model).options(voice.model, request, self.settings, opening)
        speed = min(max(request.speed * segment.rate, SLOWEST), FASTEST)
        if segment.runs:
            segment = replace(segment, volume=min(segment.volume * request.volume, LOUDEST))
        return Utterance(segment, voice, speed, request.seed, options)

    def runs_live(self, voice: Voice) -> bool:
        return runs_live(voice.model, self.settings)

    def warm(self) -> None:
        """Load as many models as fit in memory, so that no request waits for one."""
        room = self.scheduler.budget
        for voice in first_of_each_model(self.voices()):
            try:
                room -= self.scheduler.memory_of(voice.model)
                if room >= 0 or not self.scheduler.loaded():
                    self.open(Request("1", voice, quality="fast", fresh=True)).collect()
            except SpeechError as error:
                logger.warning("%s was not loaded: %s", voice.model.name, error)

    def close(self) -> None:
        """Cancel all work and free the models."""
        self.scheduler.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _place(self, request: Request) -> Iterator[bool]:
        """A place in the queue, given up on a failure, and whether there was room. Reading is work too."""
        has_room = self.scheduler.admit(request.background)
        try:
            short = isinstance(request.text, str) and len(request.text) <= LONGEST_WHEN_FULL
            if not has_room and (request.fresh or not short):
                raise self.scheduler.busy()
            yield has_room
        except BaseException:
            self.scheduler.leave(request.background, [])
            raise

    def _prepare(
        self, request: Request, *, whole: bool = False
    ) -> tuple[Cast, list[Utterance], Iterator[Utterance] | None]:
        """The voices, the utterances at hand, and those of text that is still to come."""
        voices = self.voices(request.saved_voices)
        cast, reading = self._read(request, voices, whole=whole)
        known = list(reading) if isinstance(request.text, str) else _through_first_words(reading)
        if not any(segment.runs for segment in known):
            if not request.may_be_wordless:
                raise BadInput(Message("no_words").then(*cast.warnings), field="text")
            language = next((voice.languages[0] for voice in (cast.named, *voices) if voice), "en")
            self._choose(cast, voices, [Segment((Run("1", language),), language, "")])  # for its sample rate
            silence = known or [Segment((), language, "", pause=WORDLESS_SECONDS)]
            return cast, [self.utterance(request, each, cast.main, False) for each in silence], None
        self._choose(cast, voices, known)
        if not whole and _is_cut_in_vain(request, cast.main, known):
            return self._prepare(request, whole=True)

        def utterances(segments: Iterable[Segment], opening: bool) -> Iterator[Utterance]:
            for segment in segments:
                yield self.utterance(request, segment, cast.voice_for(segment), opening)
                opening = opening and not segment.runs

        coming = None if isinstance(request.text, str) else utterances(reading, False)
        return cast, list(utterances(known, True)), coming  # now, so that warnings are there at once

    def _choose(self, cast: Cast, voices: list[Voice], segments: list[Segment]) -> None:
        if not voices and not cast.named:
            raise nothing_to_speak_with(self.models, next(each.language for each in segments if each.runs))
        cast.choose(
            segments,
            lambda request, named, its_segments: Selection(
                request, named, voices, its_segments, self.settings, self.models, cast.warn
            ),
        )

    def _named_voice(
        self, name: str | Voice | None, voices: list[Voice], saved: Collection[str] | None = None
    ) -> Voice | None:
        if not isinstance(name, str):
            return name
        if isinstance(problem := self.models.scan().get(name.partition("/")[0]), Damaged):
            raise problem.anew()
        try:
            return find_voice(name, voices)
        except NotFound as error:
            problems = (
                self.saved_voices.problems(self.models.usable()) if saved is None or name in saved else {}
            )
            raise problems.get(name, error).anew() from None

    def _read(
        self, request: Request, voices: list[Voice], *, whole: bool = False
    ) -> tuple[Cast, Iterator[Segment]]:
        """`whole` leaves a stream's first sentence uncut."""
        from .text import reader

        languages = {language for voice in voices for language in voice.languages}
        language = normalise_language(
            request.language, languages, lambda code: catalogue.advice(self.models, language=code)
        )
        cast = Cast(request, lambda name: self._named_voice(name, voices, request.saved_voices))
        options = reader.ReadingOptions(
            warn=cast.warn,
            paragraph_pause=self.settings.paragraph_pause,
            dialogue_voice=request.dialogue_voice or "",
            low_latency=request.streamed and not whole,
            languages=languages,
            detected=cast.named.languages if cast.named else languages,
            language_of=cast.language_of,
        )
        hint = cast.named.language if cast.named else role_of(request.voice).language
        pieces = request.pieces(self.settings.max_text)
        return cast, reader.read(pieces, language, self.lexicon, hint, options)


def _is_cut_in_vain(request: Request, voice: Voice, segments: list[Segment]) -> bool:
    """Whether a stream would begin with a clause alone, in a voice that begins a whole sentence as soon."""
    from .text.sentences import CLAUSE_END

    if not (
        request.streamed
        and isinstance(request.text, str)
        and family_of(voice.model).starts_at_once(voice.model)
    ):
        return False
    opening = next(segment.source for segment in segments if segment.runs).rstrip()
    return any(found.end() >= len(opening) for found in CLAUSE_END.finditer(opening + " x"))


def _through_first_words(segments: Iterator[Segment]) -> list[Segment]:
    taken = []
    for segment in segments:
        taken.append(segment)
        if segment.runs:
            break
    return taken
