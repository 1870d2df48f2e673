"""Who speaks each segment of a text that asks for several voices, and what a voice cannot do of it."""

from collections.abc import Callable, Sequence

from ..errors import MissingExtra, NoVoice, SpeechError
from ..families import family_of, follows_instructions
from ..messages import Message, message_of
from ..model import Model
from ..request import Request
from ..text import Segment
from ..text.pronunciation import HAN, has_homophones
from .selection import Selection, can_read_kanji, role_of
from .voice import Voice

MAX_WARNINGS = 30

Select = Callable[[Request, Voice | None, Sequence[Segment]], Selection]


class Cast:
    """The request's voice narrates. It also takes the part of any voice that cannot be had."""

    def __init__(self, request: Request, find: Callable[[str | Voice | None], Voice | None]) -> None:
        """`find` gives the voice of a name, None for a role, or the error that says why neither."""
        self.warnings: list[Message] = []
        self.warnings_by_source: dict[str, list[Message]] = {}  # those about one sentence
        self._source = ""  # of the sentence whose voice is being found
        self.named = find(request.voice)
        self._request, self._find = request, find
        self._found: dict[str, Voice | Message | None] = {}  # or what is wrong with the name
        self._parts: dict[str, Selection] = {}
        if request.dialogue_voice:
            try:
                self._found[request.dialogue_voice] = find(request.dialogue_voice)
            except SpeechError as error:
                error.field = "dialogue_voice"
                raise

    def warn(self, warning: Message) -> None:
        if self._source:
            self.warnings_by_source.setdefault(self._source, []).append(warning)
        if warning not in self.warnings and len(self.warnings) < MAX_WARNINGS:
            self.warnings.append(warning)

    def language_of(self, name: str) -> str | None:
        voice = self._voice(name)
        return voice.language if isinstance(voice, Voice) else role_of(name).language

    def choose(self, segments: Sequence[Segment], select: Select) -> None:
        """Settle the main voice by the segments at hand."""
        self._select = select
        spoken = [segment for segment in segments if segment.runs]
        narrated = [segment for segment in spoken if not self._part(segment)]
        has_narrator = self.named or not isinstance(self._request.text, str)  # who may yet have a line
        try:
            if narrated or has_narrator:
                self._narrator = select(self._request, self.named, narrated or spoken)
                return
        except NoVoice:
            if narrated:
                raise
        self._narrator = self._parts[spoken[0].voice]

    @property
    def main(self) -> Voice:
        return self._narrator.main

    def voice_for(self, segment: Segment) -> Voice:
        self._source = segment.source * isinstance(self._request.text, str)
        voice = (self._part(segment) or self._narrator).voice_for(segment)
        check_kanji(segment, voice.model)
        for run in segment.runs:
            alphabet, title = ("ipa", "IPA") if run.ipa else ("pinyin", "pinyin")
            if run.is_exact and alphabet not in family_of(voice.model).alphabets and not has_homophones(run):
                self.warn(Message("no_phonemes", voice=voice.id, text=run.text[:40], title=title))
        self._source = ""
        return voice

    def _voice(self, name: str) -> Voice | Message | None:
        if name not in self._found:
            try:
                self._found[name] = self._find(name)
            except SpeechError as error:
                self._found[name] = message_of(error)
        return self._found[name]

    def _part(self, segment: Segment) -> Selection | None:
        name = segment.voice
        if name and name not in self._parts:
            if not isinstance(voice := self._voice(name), Message):
                instruct = self._request.instruct if not voice or follows_instructions(voice) else None
                request = self._request.but(voice=name, instruct=instruct)
                try:
                    return self._parts.setdefault(name, self._select(request, voice, [segment]))
                except NoVoice as error:
                    voice = message_of(error)
            self.warn(Message("part_not_cast", name=name, more=voice))
        return self._parts.get(name)


def check_kanji(segment: Segment, model: Model) -> None:
    """Refuse those that the model would take for Chinese."""
    has_kanji = any(run.language == "ja" and HAN.search(run.text) for run in segment.runs)
    if has_kanji and not can_read_kanji(model):
        raise MissingExtra("needs_extra", purpose=f"Reading kanji with {model.name}", extra="ja")
