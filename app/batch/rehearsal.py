"""A dry run: what would fail, who would speak, and how unusual names would be read. It loads no model."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import regex

from ...runtime import Synthesizer
from ...runtime.errors import SpeechError
from ...runtime.families import family_of
from ...runtime.messages import Message, Notify, message_of
from ...runtime.request import Request
from ...runtime.threads import check_cancelled
from ..readers.item import Item
from .batch import Batch
from .rows import warner
from .unusual_names import Names

SCRIPTS = [
    regex.compile(rf"\p{{{name}}}")
    for name in (
        "Latin",
        "Han",
        "Hiragana",
        "Hangul",
        "Cyrillic",
        "Greek",
        "Arabic",
        "Hebrew",
        "Devanagari",
        "Thai",
    )
]
SAMPLE = 200  # characters from where each script begins
OF_VOICES = ("nobody_speaks", "does_not_speak", "stand_in", "part_not_cast", "no_such_role")


class RehearsedRow(NamedTuple):
    number: int
    item: Item
    seconds: float
    error: Message | None


class Name(NamedTuple):
    text: str
    times: int
    reading: str  # pinyin or phonemes; for a voice that reads neither, the words that it gets


class Rehearsal:
    def __init__(self, batch: Batch, synthesizer: Synthesizer, notify: Notify) -> None:
        self.voices: set[str] = set()  # ids
        self._batch, self._synthesizer, self._warn = batch, synthesizer, warner(notify)
        self._defaults, self._names = Request.of(batch.options, background=True, chosen={}), Names()
        self._errors: dict[object, Message | None] = {}
        self._has_voices = bool(synthesizer.voices())
        if self._has_voices:
            batch.choose_voices(synthesizer, self._defaults)

    def rows(self) -> Iterator[RehearsedRow]:
        for (number, item, *_), result in self._batch.rows():
            check_cancelled()
            if result.status == "skipped":
                continue
            try:
                seconds = item.estimated_seconds(self._batch.options)
                error = self._try(number, item) if self._has_voices else None
            except SpeechError as refusal:
                seconds, error = 0, message_of(refusal)
            self._names.count(item.text)
            yield RehearsedRow(number, item, 0 if error else seconds, error)

    def names(self) -> list[Name]:
        """Of the rows that have been gone through."""
        return [Name(word, count, self._reading(word)) for word, count in self._names.commonest()]

    def _try(self, number: int, item: Item) -> Message | None:
        """Reading a whole book takes minutes. Rows with the same options and scripts fare alike."""
        request = self._batch.casting.request(item, self._defaults)
        starts = [found.start() if (found := script.search(item.text)) else None for script in SCRIPTS]
        sample = "\n\n".join(item.text[at : at + SAMPLE] for at in starts if at is not None)
        if not sample or (item.title is None and "<" in item.text):
            sample, like = item.text, object()
        else:
            like = (item.speaker, *item.options.items(), *(at is None for at in starts))
        if like not in self._errors:
            try:
                utterances, warnings = self._synthesizer.read(request.but(text=sample))
            except SpeechError as error:
                if message_of(error).code == "no_words" and sample != item.text:  # the sample's fault
                    return None
                self._errors[like] = message_of(error)
            else:
                self._errors[like] = None
                self.voices.update(utterance.voice.id for utterance in utterances)
                for warning in warnings:
                    if warning.code in OF_VOICES:
                        self._warn(item, warning, number)
        return self._errors[like]

    def _reading(self, word: str) -> str:
        parts = []
        with suppress(SpeechError):
            for segment, voice in self._synthesizer.preview(self._defaults.but(text=word))[0]:
                if voice and segment.runs and (phonemise := family_of(voice.model).phonemise):
                    parts += [each.pinyin or f"/{each.phonemes}/" for each in phonemise(segment, voice).words]
                else:
                    parts.append(segment.text)
        return " ".join(parts)
