"""A row as sentences, with their corrections. Only those that are not kept already are spoken."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...runtime import Chunk, Synthesizer
from ...runtime.engines import Utterance
from ...runtime.errors import BadInput, Damaged
from ...runtime.families import follows_instructions
from ...runtime.messages import Message, notes
from ...runtime.options import SpeechOptions
from ...runtime.request import Request
from ...runtime.scheduling.stream import Stream
from .corrections import Correction
from .fingerprint import fingerprint_of
from .plan import PlannedRow
from .sentences import Sentence, SentenceFolder, Transcript


class Retakes:
    """Each wish is a row's number, ROW:SENTENCE, or words that a sentence holds."""

    def __init__(self, wishes: Sequence[str] = ()) -> None:
        self._wishes, self.unmet = wishes, list(wishes)

    def want(self, row: int, number: int, words: str) -> bool:
        met = [
            wish
            for wish in self._wishes
            if wish in (f"{row}", f"{row}:{number}")
            or (not re.fullmatch(r"[\d:\s]*", wish) and _folded(wish) in _folded(words))
        ]
        self.unmet = [wish for wish in self.unmet if wish not in met]
        return bool(met)

    def check(self) -> None:
        if self.unmet:
            raise BadInput("retake_unmet", wish=self.unmet[0][:80], field="retake")


class Takes:
    def __init__(self, synthesizer: Synthesizer, folder: SentenceFolder, retakes: Retakes) -> None:
        self.synthesizer, self.folder, self.retakes = synthesizer, folder, retakes
        self.corrections = folder.corrections.read()


class RowTake:
    def __init__(self, takes: Takes, entry: PlannedRow, request: Request, stream: Stream) -> None:
        self._takes, self._folder, self._entry, self.stream = takes, takes.folder, entry, stream
        self._sentences: list[Sentence] = []
        self._parts: list[tuple[Utterance, str]] = []  # each with its key, which for a pause is empty
        self._to_speak: list[int] = []
        corrections, seen = dict(takes.corrections.get(entry.label, {})), Counter[str]()
        retaken = []
        for utterance in stream.utterances:
            if not utterance.segment.runs:
                self._add_pause(utterance)
                continue
            source = utterance.segment.source
            correction = corrections.pop((source, seen[source]), Correction(source=source, nth=seen[source]))
            seen[source] += 1
            if takes.retakes.want(entry.number, len(self._sentences) + 1, correction.words):
                retaken.append(correction := correction.model_copy(update={"take": correction.take + 1}))
            self._add(Sentence(correction=correction, options=_options(request, utterance)), utterance)
        if retaken:
            self._folder.corrections.update(entry.label, *retaken)
        self.lost = [
            Message("edit_lost", text=each.source) for each in corrections.values() if each.text is not None
        ]

    @property
    def as_read(self) -> Sequence[Utterance]:
        """What decides the row's sound."""
        is_corrected = any(sentence.correction.changes for sentence in self._sentences)
        return [utterance for utterance, _ in self._parts] if is_corrected else self.stream.as_read

    @property
    def voices(self) -> set[str]:
        return {sentence.options.voice or "" for sentence in self._sentences}

    def start(self) -> None:
        self._to_speak = [
            at for at, (_, key) in enumerate(self._parts) if not (key and self._folder.has(key))
        ]
        utterances = [self._parts[at][0] for at in self._to_speak]
        self.stream.speak_instead(utterances, has_spoken=len(utterances) < len(self._parts))
        self.stream.start()

    def chunks(self) -> Iterator[Chunk]:
        """All as they are kept, so that a row sounds the same however many runs it took."""
        done = 0
        for chunk in self.stream:
            at = self._to_speak[chunk.sentence]
            if key := self._parts[at][1]:
                self._folder.keep(key, chunk)
            yield from self._kept(done, at + bool(key))
            yield from [] if key else [replace(chunk, sentence=at)]
            done = at + 1
        yield from self._kept(done, len(self._parts))

    def conclude(self) -> None:
        for sentence in self._sentences:
            of_audio = (warning for key in sentence.keys for warning in self._folder.warnings(key))
            sentence.warnings += notes(of_audio)
        number, item, _, label = self._entry
        transcript = Transcript(
            number=number,
            title=item.heading(number),
            speaker=item.speaker,
            label=label,
            sentences=self._sentences,
        )
        self._folder.write(transcript)

    def _kept(self, start: int, end: int) -> Iterator[Chunk]:
        for at in range(start, end):
            if key := self._parts[at][1]:
                if chunk := self._folder.chunk(key, at):
                    self.stream.notes += [each for each in chunk.warnings if each not in self.stream.notes]
                    yield chunk
                elif at not in self._to_speak:  # else the voice had no sound for it
                    raise Damaged("file_missing", name=key, parent=self._folder.path)

    def _add(self, sentence: Sentence, utterance: Utterance) -> None:
        correction = sentence.correction
        utterances = (
            [replace(utterance, seed=utterance.seed + correction.take)] if correction.text is None else []
        )
        warnings = self.stream.notes_by_source.get(correction.source, [])
        if correction.text:
            utterances, warnings = self._takes.synthesizer.read(sentence.request(correction, background=True))
        sentence.warnings = notes(warnings)
        for each in utterances:
            key = fingerprint_of([each], self.stream.sample_rate, "", 0)[:32] if each.segment.runs else ""
            self._parts.append((each, key))
            sentence.keys += [key] if key else []
        self._sentences.append(sentence)

    def _add_pause(self, utterance: Utterance) -> None:
        self._parts.append((utterance, ""))
        if self._sentences:
            self._sentences[-1].pause += utterance.segment.pause


def _options(request: Request, utterance: Utterance) -> SpeechOptions:
    return SpeechOptions(
        voice=utterance.voice.id,
        language=request.language,
        speed=utterance.speed,
        volume=utterance.segment.volume,
        seed=request.seed,
        quality=request.quality,
        instruct=request.instruct if follows_instructions(utterance.voice) else None,
    )


def _folded(text: str) -> str:
    return " ".join(text.replace("’", "'").casefold().split())
