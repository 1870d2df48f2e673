"""The one path from a request to audio."""

import logging
import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Self

from .engines import Utterance
from .errors import BadInput, Damaged, NotFound, SpeechError, TooLarge
from .models import ModelFolder
from .request import Request, check_unicode
from .scheduling.cache import PhraseCache
from .scheduling.scheduler import Scheduler
from .scheduling.stream import Listener, Stream
from .settings import QUALITY_STEPS, Settings, load_settings
from .speech import Speech
from .system import machine
from .text import Lexicon, Segment, normalise_language, read
from .voices.saved import SavedVoices
from .voices.selection import Cast, find_voice, role_of, runs_live
from .voices.voice import Voice, first_of_each_model, presets

LATER_CHUNK_FACTOR = 4  # only a request's first sentence is in a hurry; larger chunks cost less

logger = logging.getLogger(__name__)


class Synthesizer:
    """Speaks text with the installed models. Safe to share between threads; loads nothing until asked."""

    def __init__(self, settings: Settings | None = None, **overrides: str | float | os.PathLike[str]) -> None:
        """Any setting may be given by name, as in `Synthesizer(models="/srv/models", threads=2)`."""
        self.settings = settings or load_settings(None, **overrides)
        data: Path = self.settings.data
        self.models = ModelFolder(self.settings.models)
        self.saved_voices = SavedVoices(data / "voices")
        self.lexicon = Lexicon(data / "lexicon.json")
        self.listeners: list[Listener] = []  # each is told of every stream that ends
        cache = PhraseCache(
            data / "cache",
            self.settings.cache_memory_mb * machine.MB,
            self.settings.cache_disk_mb * machine.MB,
        )
        self.scheduler = Scheduler(self.settings, cache, self.models.suspect)

    def say(
        self,
        text: str,
        voice: str | None = None,
        *,
        language: str = "auto",
        speed: float = 1.0,
        seed: int = 0,
        quality: str | None = None,
        instruct: str | None = None,
    ) -> Speech:
        """The whole text, one chunk a sentence."""
        return self.open(Request(text, voice, language, speed, seed, quality, instruct)).collect()

    def stream(
        self,
        text: str | Iterable[str],
        voice: str | None = None,
        *,
        language: str = "auto",
        speed: float = 1.0,
        seed: int = 0,
        quality: str | None = None,
        instruct: str | None = None,
    ) -> Stream:
        """Chunks as they are made; closing the iterator cancels the rest. The text may come in pieces."""
        return self.open(Request(text, voice, language, speed, seed, quality, instruct, streamed=True))

    def open(self, request: Request) -> Stream:
        """Check a request, choose its voice and take a place in the queue. Work starts at the first read.

        With text in pieces, this waits for the first sentence, which decides the voice.
        """
        voices = self.voices()
        language = self._language(request.language, voices)
        named = self._named_voice(request.voice, voices)
        hint = named.language if named else role_of(request.voice).language
        reading = self._read(request.text, language, hint, limited=not request.background)
        known = list(reading) if isinstance(request.text, str) else _through_first_words(reading)
        if not any(segment.runs for segment in known):
            raise BadInput("The text has nothing to say: it holds no words or numbers.", field="text")
        if not voices and not named:
            raise self.models.nothing_to_speak_with()
        cast = Cast(request, named, voices, known, self.settings)

        def lines(segments: Iterable[Segment], opening: bool) -> Iterator[Utterance]:
            for segment in segments:
                yield self._utterance(request, segment, cast.voice_for(segment), opening)
                opening = opening and not segment.runs

        return Stream(
            self.scheduler,
            cast,
            list(lines(known, True)),  # cast now, so that the warnings are there from the start
            None if isinstance(request.text, str) else lines(reading, False),
            background=request.background,
            fresh=request.fresh,
            listeners=self.listeners,
        )

    def segments(self, text: str, language: str = "auto") -> list[Segment]:
        """What would be spoken. Loads no model."""
        check_unicode(text, "text")
        return list(self._read(text, self._language(language, self.voices()), None, limited=True))

    def voices(self) -> list[Voice]:
        models = self.models.usable()
        return [*chain.from_iterable(map(presets, models)), *self.saved_voices.voices(models)]

    def voice(self, name: str) -> Voice:
        """The voice called MODEL/NAME, or NAME where that is unique."""
        voice = self._named_voice(name, self.voices())
        if voice is None:
            raise BadInput(f"{name!r} is a role. Name one voice.", field="voice")
        return voice

    def can_instruct(self, voice: str | None) -> bool:
        """Whether a request for this voice or role may carry an instruction."""
        voices = self.voices()
        named = self._named_voice(voice, voices)
        return any(each.follows_instructions for each in ([named] if named else voices))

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

    def _named_voice(self, name: str | Voice | None, voices: list[Voice]) -> Voice | None:
        if not isinstance(name, str):
            return name
        if isinstance(problem := self.models.scan().get(name.partition("/")[0]), Damaged):
            raise problem
        try:
            return find_voice(name, voices)
        except NotFound as error:
            raise self.saved_voices.problems(self.models.usable()).get(name, error) from None

    def _language(self, tag: str, voices: list[Voice]) -> str:
        return normalise_language(tag, others={language for voice in voices for language in voice.languages})

    def _read(
        self, text: str | Iterable[str], language: str, hint: str | None, *, limited: bool
    ) -> Iterator[Segment]:
        def checked(pieces: Iterable[str]) -> Iterator[str]:
            length = 0
            for piece in pieces:
                check_unicode(piece, "text")
                length += len(piece)
                if limited and length > self.settings.max_text:
                    raise TooLarge(
                        f"The text has more than {self.settings.max_text:,} characters. Send it in parts, "
                        "use the batch command, or raise the max_text setting.",
                        field="text",
                    )
                yield piece

        pieces = checked([text] if isinstance(text, str) else text)
        return read(pieces, language, self.lexicon, hint=hint)

    def _utterance(self, request: Request, segment: Segment, voice: Voice, opening: bool) -> Utterance:
        speed, seed, settings = float(request.speed), int(request.seed), self.settings
        if voice.model.engine != "cosyvoice":
            return Utterance(segment, voice, speed, seed)
        steps = QUALITY_STEPS[request.quality or settings.quality]
        first_chunk = settings.chunk_tokens * (1 if opening else LATER_CHUNK_FACTOR)
        return Utterance(
            segment,
            voice,
            speed,
            seed,
            instruct=(request.instruct or "").strip(),
            steps=steps if request.quality else settings.steps or steps,
            guidance=settings.guidance if settings.guidance >= 0 else voice.model.config["guidance"],
            first_chunk=first_chunk if request.streamed else 0,
        )


def _through_first_words(segments: Iterator[Segment]) -> list[Segment]:
    taken = []
    for segment in segments:
        taken.append(segment)
        if segment.runs:
            break
    return taken
